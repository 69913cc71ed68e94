// CoreFoundation objects. An accessor gives nothing for a null, or for another type.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/ioreport/libraries.h"

namespace gputally::ioreport {

// Borrowed: it lasts as long as its container.
class Value {
 public:
  Value(const CoreFoundation& cf, Ref ref) : cf_(&cf), ref_(ref) {}

  Ref ref() const { return ref_; }
  explicit operator bool() const { return ref_ != nullptr; }

  std::string text() const;  // of a string, or of data that holds one
  std::optional<std::int64_t> integer() const;
  std::string_view bytes() const;
  std::vector<Value> items() const;
  Value operator[](const char* key) const;

 protected:
  const CoreFoundation* cf_;
  Ref ref_;

 private:
  bool is(unsigned long (*type)()) const { return ref_ != nullptr && cf_->type_of(ref_) == type(); }
};

// The result of a Create or Copy function.
class Owned : public Value {
 public:
  using Value::Value;
  Owned(Owned&& other) noexcept : Value(*other.cf_, std::exchange(other.ref_, nullptr)) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(ref_, other.ref_);
    return *this;
  }
  ~Owned() {
    if (ref_ != nullptr) cf_->release(ref_);
  }
};

// Null for a null `text`.
Owned make_string(const CoreFoundation& cf, const char* text);
Owned make_number(const CoreFoundation& cf, std::int64_t number);

}  // namespace gputally::ioreport
