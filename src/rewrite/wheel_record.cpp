#include "rewrite/wheel_record.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/SHA256.h>

#include <algorithm>

namespace gpubin::app {
namespace {

// A package inside the wheel may have a .dist-info of its own, further down.
bool is_in_dist_info(std::string_view member, std::string_view name) {
  const size_t slash = member.find('/');
  return slash != std::string_view::npos && member.substr(0, slash).ends_with(".dist-info") &&
         member.substr(slash + 1) == name;
}

// Returns the text up to the first of `separators` that is not between quotes.
std::string_view up_to(std::string_view text, std::string_view separators) {
  bool quoted = false;
  for (size_t end = 0; end < text.size(); ++end) {
    if (text[end] == '"') quoted = !quoted;
    if (!quoted && separators.find(text[end]) != std::string_view::npos) return text.substr(0, end);
  }
  return text;
}

std::string unquoted(std::string_view field) {
  if (!field.starts_with('"')) return std::string(field);
  std::string text;
  for (size_t at = 1; at + 1 < field.size(); at += field[at] == '"' ? 2 : 1) text += field[at];
  return text;
}

}  // namespace

bool is_record(std::string_view member) { return is_in_dist_info(member, "RECORD"); }

bool is_record_signature(std::string_view member) {
  return is_in_dist_info(member, "RECORD.jws") || is_in_dist_info(member, "RECORD.p7s");
}

// The hash is in the Base64 for URLs, without padding.
std::string hash_and_size(std::string_view bytes) {
  std::string hash =
      llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(llvm::StringRef(bytes))));
  std::ranges::replace(hash, '+', '-');
  std::ranges::replace(hash, '/', '_');
  std::erase(hash, '=');
  return fmt::format("sha256={},{}", hash, bytes.size());
}

std::string updated_record(std::string_view record,
                           const std::map<std::string, std::string>& changes) {
  std::string result;
  while (!record.empty()) {
    const std::string_view row = up_to(record, "\r\n");
    const std::string_view path = up_to(row, ",");
    const auto change = changes.find(unquoted(path));
    result +=
        change == changes.end() ? std::string(row) : fmt::format("{},{}", path, change->second);
    result += record.substr(row.size(), 1);
    record.remove_prefix(std::min(row.size() + 1, record.size()));
  }
  return result;
}

}  // namespace gpubin::app
