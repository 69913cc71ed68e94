// A catalogue row, named by its family's name. A name that is not listed fails to compile.
#pragma once

#include <compare>
#include <cstddef>
#include <stdexcept>
#include <string_view>

#include "model/catalogue.h"

namespace gputally {

class Metric {
 public:
  consteval Metric(const char* name) : index_(find(name)) {}

  static constexpr Metric at(std::size_t index) { return Metric(Index{index}); }

  constexpr std::size_t index() const { return index_; }
  constexpr const Family* operator->() const { return &catalogue[index_]; }
  constexpr const Family& operator*() const { return catalogue[index_]; }
  constexpr auto operator<=>(const Metric&) const = default;

 private:
  enum class Index : std::size_t {};
  constexpr explicit Metric(Index index) : index_(static_cast<std::size_t>(index)) {}

  static constexpr std::size_t find(std::string_view name) {
    for (std::size_t index = 0; index < catalogue.size(); ++index) {
      if (catalogue[index].name == name) return index;
    }
    throw std::invalid_argument("this metric is not in the catalogue");
  }

  std::size_t index_;
};

}  // namespace gputally
