#include "loader/formats/raw_strings.h"

#include <llvm/ADT/StringExtras.h>

#include <string>

#include "base/text.h"

namespace gpubin::internal {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMaxDelimiter = 16;

bool is_word(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || (c & 0x80) != 0; }

bool is_raw_prefix(std::string_view word) {
  return word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
}

}  // namespace

bool RawStringFinder::is_inside(size_t line) {
  // Most source has none, and a search is far quicker than lexing.
  if (position_ < line && find_text(text_.substr(0, line), "R\"", position_) == kNowhere)
    position_ = line;
  while (position_ < line) skip_token();
  return line < last_raw_end_;
}

void RawStringFinder::skip_token() {
  const std::string_view rest = text_.substr(position_);
  if (rest.starts_with("//")) {
    skip_past("\n", 2);
  } else if (rest.starts_with("/*")) {
    skip_past("*/", 2);
  } else if (rest.front() == '"' || rest.front() == '\'') {
    skip_quoted(rest.front());
  } else if (is_word(rest.front())) {
    // In a number, an apostrophe separates digits.
    const bool number = llvm::isDigit(rest.front());
    size_t length = 1;
    while (length < rest.size() && (is_word(rest[length]) || (number && rest[length] == '\'')))
      ++length;
    position_ += length;
    if (is_raw_prefix(rest.substr(0, length)) && skip_raw_string()) last_raw_end_ = position_;
  } else {
    ++position_;
  }
}

void RawStringFinder::skip_past(std::string_view end, size_t from) {
  const size_t found = find_text(text_, end, position_ + from);
  position_ = found == kNowhere ? text_.size() : found + end.size();
}

// It stops at the end of the line, so that a stray apostrophe in a #pragma does no harm.
void RawStringFinder::skip_quoted(char quote) {
  for (++position_; position_ < text_.size() && text_[position_] != '\n';) {
    const char c = text_[position_++];
    if (c == quote) return;
    if (c == '\\' && position_ < text_.size()) ++position_;
  }
}

bool RawStringFinder::skip_raw_string() {
  std::string_view opening = text_.substr(position_, kMaxDelimiter + 2);
  if (!consume(opening, "\"")) return false;
  const size_t length = opening.find_first_of("() \\\t\r\n");
  if (length == kNowhere || opening[length] != '(') return false;
  skip_past(fmt::format("){}\"", opening.substr(0, length)), length + 2);
  return true;
}

}  // namespace gpubin::internal
