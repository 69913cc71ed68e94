#include "collectors/xcode/archive.h"

#include <plist/plist.h>

#include <algorithm>
#include <cstdlib>

#include "collectors/xcode/plist_limits.h"
#include "collectors/xcode/profile_limits.h"

namespace gputally::xcode {
namespace {

bool has_type(void* plist, plist_type type) {
  return plist != nullptr && plist_get_node_type(plist) == type;
}

void* entry_of(void* plist, const char* key) {
  return has_type(plist, PLIST_DICT) ? plist_dict_get_item(plist, key) : nullptr;
}

// By iterator: looking items up by index takes quadratic time.
std::vector<void*> items_of(void* plist) {
  std::vector<void*> items;
  if (!has_type(plist, PLIST_ARRAY)) return items;
  plist_array_iter iterator = nullptr;
  plist_array_new_iter(plist, &iterator);
  const std::unique_ptr<void, void (*)(void*)> owner(iterator, std::free);
  while (true) {
    plist_t item = nullptr;
    plist_array_next_item(plist, iterator, &item);
    if (item == nullptr) return items;
    items.push_back(item);
  }
}

}  // namespace

Archive::Archive(std::string_view bytes)
    : plist_(nullptr, plist_free),
      steps_left_(std::min(max_steps_per_byte * bytes.size(), max_steps)) {
  check_plist_limits(bytes);
  plist_t parsed = nullptr;
  plist_from_bin(bytes.data(), static_cast<std::uint32_t>(bytes.size()), &parsed);
  plist_.reset(parsed);
  if (parsed == nullptr) refuse("it is truncated or damaged");
  objects_ = items_of(entry_of(parsed, "$objects"));
  if (!root()) refuse("it is no keyed archive");
}

Node Archive::root() const { return {*this, entry_of(entry_of(plist_.get(), "$top"), "root")}; }

Node::Node(const Archive& archive, void* plist) : archive_(&archive), plist_(plist) {
  if (archive.steps_left_-- == 0) refuse("its objects refer to each other too often");
  if (!has_type(plist, PLIST_UID)) return;
  std::uint64_t index = 0;
  plist_get_uid_val(plist, &index);
  if (index >= archive.objects_.size())
    refuse("it refers to object {}, which does not exist", index);
  plist_ = index == 0 ? nullptr : archive.objects_[index];
  if (has_type(plist_, PLIST_UID)) refuse("it is cyclic: a reference leads to a reference");
}

Node Node::member(const char* key) const { return {*archive_, entry_of(plist_, key)}; }

std::optional<double> Node::number() const {
  if (double real = 0; has_type(plist_, PLIST_REAL)) {
    plist_get_real_val(plist_, &real);
    return real;
  }
  if (!has_type(plist_, PLIST_UINT)) return std::nullopt;
  std::uint64_t bits = 0;
  plist_get_uint_val(plist_, &bits);
  return static_cast<double>(static_cast<std::int64_t>(bits));
}

std::string_view Node::text() const {
  void* string = has_type(plist_, PLIST_DICT) ? member("NS.string").plist_ : plist_;
  std::uint64_t length = 0;
  const char* characters =
      has_type(string, PLIST_STRING) ? plist_get_string_ptr(string, &length) : "";
  return {characters, length};
}

std::string_view Node::data() const {
  void* data = has_type(plist_, PLIST_DICT) ? member("NS.data").plist_ : plist_;
  std::uint64_t length = 0;
  const char* bytes = has_type(data, PLIST_DATA) ? plist_get_data_ptr(data, &length) : "";
  return {bytes, length};
}

std::vector<Node> Node::items() const {
  std::vector<Node> nodes;
  for (void* item :
       items_of(has_type(plist_, PLIST_ARRAY) ? plist_ : entry_of(plist_, "NS.objects")))
    nodes.emplace_back(*archive_, item);
  return nodes;
}

std::vector<std::pair<Node, Node>> Node::entries() const {
  const auto keys = member("NS.keys").items();
  const auto values = keys.empty() ? keys : items();
  if (keys.size() != values.size())
    refuse("a dictionary has {} keys for {} values", keys.size(), values.size());
  std::vector<std::pair<Node, Node>> pairs;
  for (std::size_t i = 0; i < keys.size(); ++i) pairs.emplace_back(keys[i], values[i]);
  return pairs;
}

Node Node::operator[](const char* key) const {
  for (const auto& [name, value] : entries()) {
    if (name.text() == key) return value;
  }
  return member(key);
}

}  // namespace gputally::xcode
