#include "loader/formats/text_bundle.h"

#include <map>

#include "base/text.h"
#include "loader/formats/raw_strings.h"

namespace gpubin::internal {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

// Where the first line that is not blank starts.
size_t first_line(std::string_view text) {
  return std::min(
      text.find_first_not_of(kBlanks, text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0),
      text.size());
}

std::string_view leader_of(std::string_view line) {
  if (line.starts_with("//")) return "//";
  return line.starts_with('#') || line.starts_with(';') ? line.substr(0, 1) : "";
}

struct Marker {
  size_t start;
  size_t end;  // Past its line break.
  std::string_view id;
};

// An END line that only a START line or the end of the file follows. Only there can an entry end.
struct Boundary {
  size_t start;
  std::optional<Marker> next;
};

class Splitter {
 public:
  explicit Splitter(Bytes bytes)
      : bytes_(bytes), text_(bytes.text()), leader_(leader_of(text_.substr(first_line(text_)))) {}

  Result<std::vector<BundleItem>> split(const Limits& limits) {
    std::optional<Marker> start = marker_at(first_line(text_), kStartMarker);
    if (!start) return bytes_.damaged("the text bundle's first line is cut short");
    find_boundaries();
    std::vector<BundleItem> items;
    while (start) {
      TRY(check_image_count(items.size() + 1, limits, bytes_));
      const Boundary boundary = TRY(end_of(*start));
      // The line break before END is the marker's, and is of the same kind as the one after START.
      std::string_view payload = text_.substr(start->end, boundary.start - start->end);
      if (payload.ends_with('\n')) payload.remove_suffix(1);
      if (payload.ends_with('\r') && text_[start->end - 2] == '\r') payload.remove_suffix(1);
      items.push_back({std::string(start->id), start->end, payload.size()});
      start = boundary.next;
    }
    return items;
  }

 private:
  std::optional<Marker> marker_at(size_t start, std::string_view kind) const {
    std::string_view line = text_.substr(start, kMaxIdLength);
    line = line.substr(0, line.find('\n'));
    const size_t end = std::min(start + line.size() + 1, text_.size());
    if (!consume(line, leader_) || !consume(line, kind)) return std::nullopt;
    return Marker{start, end, trimmed(line)};
  }

  void find_boundaries() {
    const std::string needle = fmt::format("\n{}{}", leader_, kEndMarker);
    for (size_t at = 0; (at = find_text(text_, needle, at)) != std::string_view::npos;) {
      const std::optional<Marker> end = marker_at(++at, kEndMarker);
      if (!end) continue;
      const size_t next = text_.find_first_not_of(kBlanks, end->end);
      const Boundary boundary{
          at, next == std::string_view::npos ? std::nullopt : marker_at(next, kStartMarker)};
      if (next == std::string_view::npos || boundary.next) boundaries_[end->id].push_back(boundary);
    }
  }

  // Of the boundaries that name the entry, the one that is in no raw string.
  Result<Boundary> end_of(const Marker& start) {
    std::vector<Boundary> candidates = boundaries_[start.id];
    std::erase_if(candidates, [&](const Boundary& boundary) { return boundary.start < start.end; });
    if (leader_ == "//") {
      RawStringFinder source(text_, start.end);
      std::erase_if(candidates,
                    [&](const Boundary& boundary) { return source.is_inside(boundary.start); });
    }
    if (candidates.size() == 1) return candidates.front();
    const Bytes place = bytes_.after(start.start);
    if (candidates.empty())
      return place.damaged("entry {:?} of the text bundle has no end", start.id);
    return place.error(
        GPUBIN_ERROR_AMBIGUOUS,
        "the text bundle is ambiguous: entry {:?} could end at line {} or at line {}", start.id,
        line_of(candidates[0].start), line_of(candidates[1].start));
  }

  ptrdiff_t line_of(size_t position) const {
    return std::ranges::count(text_.substr(0, position), '\n') + 1;
  }

  Bytes bytes_;
  std::string_view text_;
  std::string_view leader_;
  std::map<std::string_view, std::vector<Boundary>> boundaries_;
};

}  // namespace

bool is_text_bundle(Bytes bytes) {
  std::string_view line = bytes.first(256).text();
  line.remove_prefix(first_line(line));
  const std::string_view leader = leader_of(line);
  // One that is cut inside its first marker is a damaged bundle, not a comment.
  line = line.substr(leader.size(), kStartMarker.size());
  return !leader.empty() && line.size() > 3 && kStartMarker.starts_with(line);
}

Result<std::vector<BundleItem>> read_text_table(Bytes bytes, const Limits& limits) {
  return Splitter(bytes).split(limits);
}

Result<Bundle> read_text_bundle(Bytes bytes, const Limits& limits) {
  std::vector<Entry> entries = TRY(entries_of(TRY(read_text_table(bytes, limits)), bytes, limits));
  for (Entry& entry : entries) {
    if (entry.label.kind == ImageKind::Unstated) entry.label.kind = ImageKind::Text;
  }
  return make_bundle({GPUBIN_FORMAT_TEXT_BUNDLE}, bytes, std::move(entries));
}

}  // namespace gpubin::internal
