#include "http/security/yaml_fields.h"

#include <set>

namespace gputally {
namespace {

using Entries = std::vector<std::pair<YAML::Node, YAML::Node>>;

// "<<" brings in the entries of other maps. A map may name itself there.
// NOLINTNEXTLINE(misc-no-recursion): the count is bounded
void add_entries(Field map, Entries& entries, int& merges_left) {
  if (map.IsNull()) return;
  if (!map.IsMap()) reject(map, "expected lines of 'key: value'");
  for (const auto& entry : map) {
    if (text_of(entry.first) != "<<") {
      entries.emplace_back(entry.first, entry.second);
      continue;
    }
    for (Field other : entry.second.IsMap() ? std::vector{entry.second} : items_of(entry.second)) {
      if (--merges_left < 0) reject(entry.first, "too many maps are merged");
      add_entries(other, entries, merges_left);
    }
  }
}

}  // namespace

void reject(Field field, const std::string& why) { throw YAML::Exception(field.Mark(), why); }

std::string text_of(Field field) {
  if (!field.IsScalar() && !field.IsNull()) reject(field, "expected one value");
  return field.Scalar();
}

std::vector<YAML::Node> items_of(Field list) {
  if (!list.IsSequence() && !list.IsNull()) reject(list, "expected a list");
  return {list.begin(), list.end()};
}

bool truth_of(Field field) {
  bool truth = false;
  if (!YAML::convert<bool>::decode(field, truth)) reject(field, "expected true or false");
  return truth;
}

void for_each_entry(Field map, const std::function<void(Field, Field)>& take) {
  Entries entries;
  int merges_left = 16;
  add_entries(map, entries, merges_left);
  std::set<std::string> seen;
  for (const auto& [key, value] : entries) {
    if (!seen.insert(key.Scalar()).second)
      reject(key, fmt::format("'{}' is set twice", key.Scalar()));
    take(key, value);
  }
}

void read_keys(Field map, const std::map<std::string, std::function<void(Field)>>& readers) {
  for_each_entry(map, [&](Field key, Field value) {
    if (!readers.contains(key.Scalar())) {
      choose(key, readers);
      reject(key, fmt::format("write '{}' in the usual letter case", key.Scalar()));
    }
    if (!value.IsNull()) readers.at(key.Scalar())(value);
  });
}

}  // namespace gputally
