// Holds the rules of compatibility to the vendors' own tools: see ../data/README.md.
#include "loader/targets/verdict.h"
#include "loader/targets/described_device.h"

#include "support/files.h"

namespace test {
namespace {

using namespace gpubin::internal;

std::vector<Strings> rows_of(const std::string& table) {
  std::vector<Strings> rows;
  for (const std::string& line : split(read_file(std::string(paths::kTables) + "/" + table), '\n'))
    rows.push_back(split(line, '\t'));
  rows.erase(rows.begin());
  return rows;
}

Verdict amd_verdict(const Strings& row, unsigned newest_version) {
  const Identity image{parse_target(row[1]).value(), ImageKind::CodeObject,
                       static_cast<unsigned>(std::stoul(row[2]))};
  return judge(image, {.target = describe_device(row[0]).value(),
                       .runtime = {.max_code_object_version = newest_version}});
}

Verdict nvidia_verdict(const Strings& row) {
  const Identity image{parse_target(row[1]).value(),
                       row[0] == "ptx" ? ImageKind::Ptx : ImageKind::Cubin};
  return judge(image, {.target = describe_device(row[2]).value()});
}

TEST(Verdict, AgreesWithRocr61OnEveryPair) {
  const std::vector<Strings> rows = rows_of("amd-compat.tsv");
  ASSERT_EQ(rows.size(), 1102U);
  for (const Strings& row : rows) {
    EXPECT_EQ(amd_verdict(row, 5).runs(), row[4] == "HSA_STATUS_SUCCESS")
        << testing::PrintToString(row);
  }
}

TEST(Verdict, AgreesWithRocr52OnEveryDeviceThatItKnows) {
  std::vector<Strings> rows = rows_of("amd-compat.tsv");
  std::erase_if(rows, [](const Strings& row) { return row[3] == "NO_AGENT"; });
  ASSERT_EQ(rows.size(), 928U);
  for (const Strings& row : rows) {
    EXPECT_EQ(amd_verdict(row, 5).runs(), row[3] == "HSA_STATUS_SUCCESS")
        << testing::PrintToString(row);
  }
}

TEST(Verdict, AgreesWithNvidiasLinkersOnEveryUndisputedPair) {
  std::vector<Strings> rows = rows_of("nvidia-compat.tsv");
  std::erase_if(rows, [](const Strings& row) { return row[4].starts_with("DISPUTED"); });
  ASSERT_EQ(rows.size(), 824U);
  for (const Strings& row : rows) {
    const Verdict verdict = nvidia_verdict(row);
    EXPECT_EQ(verdict.runs(), row[3] == "yes") << testing::PrintToString(row);
    EXPECT_FALSE(verdict.uncertain) << testing::PrintToString(row);
  }
}

TEST(Verdict, EveryRefusalHasAReasonAndAFix) {
  // For one of another target, the fix is always to rebuild.
  const auto check = [](const Verdict& verdict, const Strings& row) {
    EXPECT_TRUE(verdict.runs() ||
                (!verdict.reasons.empty() && (!verdict.right_target || !verdict.fixes.empty())))
        << testing::PrintToString(row);
  };
  for (const Strings& row : rows_of("amd-compat.tsv")) check(amd_verdict(row, 5), row);
  for (const Strings& row : rows_of("nvidia-compat.tsv")) check(nvidia_verdict(row), row);
}

TEST(Verdict, ADisputedPairIsLeftToTheDriverAndRanksLast) {
  const Verdict desktop_cubin = nvidia_verdict({"cubin", "sm_86", "8.7"});
  EXPECT_TRUE(desktop_cubin.runs() && desktop_cubin.uncertain);
  EXPECT_TRUE(ranks_before(nvidia_verdict({"ptx", "compute_75", "8.7"}), desktop_cubin));
}

TEST(Verdict, ANearerSmBeatsASuffix) {
  EXPECT_TRUE(ranks_before(nvidia_verdict({"cubin", "sm_103", "10.3"}),
                           nvidia_verdict({"cubin", "sm_100f", "10.3"})));
}

}  // namespace
}  // namespace test
