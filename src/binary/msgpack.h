// Reads MessagePack values in order. LLVM's msgpack::Document is handier, but crashes on some
// damaged input.
#pragma once

#include <llvm/BinaryFormat/MsgPackReader.h>

#include <limits>

#include "binary/llvm_error.h"

namespace gpubin::internal {

class MsgPack {
 public:
  // Where a map lies, so that it can be read again. LLVM's reader tells no position, but the text
  // of a key does.
  struct MapMark {
    Bytes document;
    std::string_view first_key;
    size_t size = 0;
  };

  // `what` names the document for messages.
  MsgPack(Bytes bytes, std::string_view what)
      : bytes_(bytes), what_(what), reader_(llvm::StringRef(bytes.text())) {}

  Bytes place() const { return bytes_; }

  Result<std::string_view> string() {
    const Object object = TRY(next());
    if (object.Kind != Type::String) return expected("a string");
    return object.Raw;
  }

  template <class T = uint32_t>
  Result<T> number() {
    const Object object = TRY(next());
    if (object.Kind == Type::Boolean) return object.Bool ? 1 : 0;
    if ((object.Kind != Type::UInt && object.Kind != Type::Int) ||
        object.UInt > std::numeric_limits<T>::max()) {
      return expected("a number in range");
    }
    return static_cast<T>(object.UInt);
  }

  // `read_item` consumes one value each time.
  template <class Function>
  Result<> array(Function read_item) {
    const Object object = TRY(next());
    if (object.Kind != Type::Array) return expected("an array");
    for (size_t i = 0; i < object.Length; ++i) TRY(read_item());
    return {};
  }

  // `read_value` is given each key, and consumes its value.
  template <class Function>
  Result<> map(Function read_value, MapMark* mark = nullptr) {
    const Object object = TRY(next());
    if (object.Kind != Type::Map) return expected("a map");
    if (object.Length == 0) return {};
    const MapMark found{bytes_, TRY(string()), object.Length};
    if (mark) *mark = found;
    return pairs(found, read_value);
  }

  // Returns a reader that stands after the map's first key. Its next call must be pairs().
  static MsgPack at(const MapMark& mark, std::string_view what) {
    const auto start = mark.size == 0 ? 0 : mark.first_key.end() - mark.document.data();
    return {mark.document.after(static_cast<uint64_t>(start)), what};
  }

  template <class Function>
  Result<> pairs(const MapMark& mark, Function read_value) {
    for (size_t i = 0; i < mark.size; ++i) {
      key_ = i == 0 ? mark.first_key : TRY(string());
      TRY(read_value(key_));
    }
    return {};
  }

  // Each consumes one value into a field.
  template <std::convertible_to<std::string_view> Text>
  Result<> read(Text& field) {
    return string().map([&](std::string_view text) { field = text; });
  }
  template <std::integral T>
  Result<> read(T& field) {
    return number<T>().map([&](T value) { field = value; });
  }

  // Without recursion, so nesting costs nothing. A load skips most of an image's metadata.
  Result<> skip() {
    Object object;
    for (uint64_t pending = 1; pending > 0; --pending) {
      llvm::Expected<bool> read = reader_.read(object);
      if (!read || !*read) return unreadable(std::move(read));
      if (object.Kind == Type::Array) pending += object.Length;
      if (object.Kind == Type::Map) pending += 2 * object.Length;
    }
    return {};
  }

 private:
  using Object = llvm::msgpack::Object;
  using Type = llvm::msgpack::Type;

  Result<Object> next() {
    Object object;
    llvm::Expected<bool> read = reader_.read(object);
    if (read && *read) return object;
    return unreadable(std::move(read));
  }

  [[gnu::cold, gnu::noinline]] Failure unreadable(llvm::Expected<bool> read) const {
    const Result<bool> checked = from_llvm(std::move(read), bytes_);
    return checked ? bytes_.damaged("{} ends early", what_) : Failure(checked.error());
  }

  Failure expected(std::string_view kind) const {
    return bytes_.damaged("{} lacks {} at or after key {:?}", what_, kind, key_);
  }

  Bytes bytes_;
  std::string_view what_;
  llvm::msgpack::Reader reader_;
  std::string_view key_;
};

}  // namespace gpubin::internal
