#include "binary/demangling/demangling.h"

#include <gtest/gtest.h>

namespace gpubin::internal {
namespace {

// The expected texts are from c++filt.
TEST(Demangling, GivesTheWholeNameAndTheFunctionAlone) {
  const Demangled name = demangle("_ZN6shapes5scaleIjLi3EEEvPT_");
  EXPECT_EQ(name.whole, "void shapes::scale<unsigned int, 3>(unsigned int*)");
  EXPECT_EQ(name.function, "shapes::scale<unsigned int, 3>");
  EXPECT_EQ(demangle("_Z1kIJifEEvDpT_").whole, "void k<int, float>(int, float)");
  EXPECT_EQ(demangle("_ZL4fillPj.intern.1a2b").function, "fill");
  for (const char* plain : {"", "i", "saxpy", "_Z", "_Z9short"})
    EXPECT_EQ(demangle(plain).whole, plain);
}

// Each parameter is a pair of the one before.
std::string doubling_name(int levels) {
  constexpr std::string_view kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  std::string name = "_Z1k1PIiiE";
  for (const char digit : kDigits.substr(0, static_cast<size_t>(levels)))
    name += std::string("S_IS") + digit + "_S" + digit + "_E";
  return name;
}

TEST(Demangling, ANameWhoseTextWouldBeHugeStaysMangled) {
  EXPECT_EQ(demangle(doubling_name(1)).whole, "k(P<int, int>, P<P<int, int>, P<int, int>>)");
  EXPECT_EQ(demangle(doubling_name(35)).whole, doubling_name(35));
}

TEST(Demangling, ANameThatNestsTooDeeplyStaysMangled) {
  EXPECT_EQ(demangle("_Z1k" + std::string(200, 'P') + "i").whole,
            "k(int" + std::string(200, '*') + ")");
  for (const char letter : {'P', 'K', 'F', 'N', 'Z'}) {
    const std::string name = "_Z1k" + std::string(1'000'000, letter) + "i";
    EXPECT_TRUE(demangle(name).whole == name) << letter;
  }
}

}  // namespace
}  // namespace gpubin::internal
