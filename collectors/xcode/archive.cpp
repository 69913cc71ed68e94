#include "collectors/xcode/archive.h"

#include <bit>

#include "collectors/xcode/profile_limits.h"

namespace gputally::xcode {

Archive::Archive(std::string_view bytes)
    : plist_(bytes), objects_(plist_.entry(plist_.top(), "$objects")) {
  if (!root()) refuse("it is no keyed archive");
}

Node Archive::root() const {
  return {*this, plist_.entry(plist_.entry(plist_.top(), "$top"), "root")};
}

Node::Node(const Archive& archive, PlistObject object) : archive_(&archive), object_(object) {
  if (object.kind != PlistKind::uid) return;
  const std::uint64_t index = bits_of(object);
  if (index >= plist().size(archive.objects_))
    refuse("it refers to object {}, which does not exist", index);
  object_ = index == 0 ? PlistObject{} : plist().item(archive.objects_, index);
  if (object_.kind == PlistKind::uid) refuse("it is cyclic: a reference leads to a reference");
}

const BinaryPlist& Node::plist() const { return archive_->plist_; }

Node Node::member(const char* key) const { return {*archive_, plist().entry(object_, key)}; }

// Foundation's mutable classes keep their contents in a member.
PlistObject Node::contents(const char* key) const {
  return object_.kind == PlistKind::dictionary ? member(key).object_ : object_;
}

std::optional<double> Node::number() const {
  if (object_.kind == PlistKind::integer)
    return static_cast<double>(static_cast<std::int64_t>(bits_of(object_)));
  if (object_.kind != PlistKind::real) return std::nullopt;
  if (object_.body.size() == 8) return std::bit_cast<double>(bits_of(object_));
  if (object_.body.size() != 4) return std::nullopt;
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits_of(object_)));
}

std::string_view Node::text() const { return plist().text(contents("NS.string")); }

std::string_view Node::data() const {
  const PlistObject data = contents("NS.data");
  return data.kind == PlistKind::data ? data.body : "";
}

std::vector<Node> Node::items() const {
  const PlistObject array = contents("NS.objects");
  if (plist().size(array) > max_plist_objects) refuse("it has over {} objects", max_plist_objects);
  std::vector<Node> nodes;
  nodes.reserve(plist().size(array));
  for (std::size_t i = 0; i < plist().size(array); ++i)
    nodes.emplace_back(*archive_, plist().item(array, i));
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
