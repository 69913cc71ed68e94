#include "collectors/ioreport/core_foundation.h"

#include <array>

#include "host/text.h"

namespace gputally::ioreport {
namespace {

constexpr std::uint32_t utf8 = 0x08000100;
constexpr long int64_number = 4;

}  // namespace

std::string Value::text() const {
  if (!is(cf_->string_type)) return std::string(trim(bytes()));
  std::array<char, 256> buffer{};
  return cf_->string_value(ref_, buffer.data(), buffer.size(), utf8) == 0
             ? ""
             : std::string(trim(buffer.data()));
}

std::optional<std::int64_t> Value::integer() const {
  std::int64_t number = 0;
  if (!is(cf_->number_type) || cf_->number_value(ref_, int64_number, &number) == 0)
    return std::nullopt;
  return number;
}

std::string_view Value::bytes() const {
  if (!is(cf_->data_type) || cf_->data_length(ref_) <= 0) return {};
  return {cf_->data_bytes(ref_), static_cast<std::size_t>(cf_->data_length(ref_))};
}

std::vector<Value> Value::items() const {
  std::vector<Value> items;
  const long count = is(cf_->array_type) ? cf_->array_count(ref_) : 0;
  for (long i = 0; i < count; ++i) items.emplace_back(*cf_, cf_->array_item(ref_, i));
  return items;
}

Value Value::operator[](const char* key) const {
  return {*cf_, is(cf_->dictionary_type) ? cf_->dictionary_value(ref_, make_string(*cf_, key).ref())
                                         : nullptr};
}

Owned make_string(const CoreFoundation& cf, const char* text) {
  return {cf, text == nullptr ? nullptr : cf.make_string(nullptr, text, utf8)};
}

Owned make_number(const CoreFoundation& cf, std::int64_t number) {
  return {cf, cf.make_number(nullptr, int64_number, &number)};
}

}  // namespace gputally::ioreport
