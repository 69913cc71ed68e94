// Turns messages into bytes and back, between a helper and its parent. Both are one program, so
// numbers keep their native form. A helper's memory may be corrupt, so nothing read is trusted.
#pragma once

#include <chrono>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace gputally::wire {

struct Garbled : std::runtime_error {
  Garbled() : runtime_error("sent a garbled message") {}
};

// For a struct, `transfer(wire, value)` hands each field to `wire`, and so serves both directions.
// For an enum, `last_of(value)` gives the highest.

class Writer {
 public:
  static constexpr bool reads = false;

  explicit Writer(std::string& bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

 private:
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.time_since_epoch(); }) {
      put(value.time_since_epoch());
    } else if constexpr (requires { value.count(); }) {
      put(value.count());
    } else if constexpr (requires { value.size(); }) {
      put(static_cast<std::uint32_t>(value.size()));
      if constexpr (std::is_same_v<Value, std::string>) {
        bytes_ += value;
      } else {
        for (const auto& item : value) put(item);
      }
    } else {
      transfer(*this, const_cast<Value&>(value));
    }
  }
  template <class First, class Second>
  void put(const std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class... Choices>
  void put(const std::variant<Choices...>& value) {
    put(static_cast<std::uint8_t>(value.index()));
    std::visit([this](const auto& chosen) { this->put(chosen); }, value);
  }

  std::string& bytes_;
};

// Throws Garbled.
class Reader {
 public:
  static constexpr bool reads = true;

  explicit Reader(std::string_view bytes) : bytes_(bytes) {}

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }
  bool is_at_end() const { return bytes_.empty(); }

  static void require(bool holds) {
    if (!holds) throw Garbled();
  }

 private:
  std::string_view take(std::size_t size) {
    require(size <= bytes_.size());
    const auto taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }
  template <class Value>
  Value next() {
    Value value{};
    get(value);
    return value;
  }

  void get(bool& value) { value = next<std::uint8_t>() != 0; }
  void get(std::string& text) { text = take(next<std::uint32_t>()); }
  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
      if constexpr (std::is_enum_v<Value>) require(value >= Value{} && value <= last_of(value));
    } else if constexpr (requires { value.time_since_epoch(); }) {
      value = Value(next<typename Value::duration>());
    } else if constexpr (requires { value.count(); }) {
      value = Value(next<typename Value::rep>());
    } else {
      transfer(*this, value);
    }
  }
  template <class Item>
  void get(std::vector<Item>& items) {
    const auto size = next<std::uint32_t>();
    items.reserve(std::min<std::size_t>(size, 1024));  // the size may be false
    while (items.size() < size) get(items.emplace_back());
  }
  template <class Item>
  void get(std::set<Item>& items) {
    for (auto& item : next<std::vector<Item>>()) items.insert(std::move(item));
  }
  template <class Key, class Item>
  void get(std::map<Key, Item>& items) {
    for (auto& item : next<std::vector<std::pair<Key, Item>>>()) items.insert(std::move(item));
  }
  template <class First, class Second>
  void get(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <class Value>
  void get(std::optional<Value>& value) {
    if (next<bool>()) get(value.emplace());
  }
  template <class... Choices>
  void get(std::variant<Choices...>& value) {
    std::size_t skip = next<std::uint8_t>();
    require(((skip-- == 0 && (get(value.template emplace<Choices>()), true)) || ...));
  }

  std::string_view bytes_;
};

}  // namespace gputally::wire
