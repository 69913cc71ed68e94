// An NSKeyedArchiver archive. References are followed one step at a time, so a cycle is harmless.
// One thread at a time.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "collectors/xcode/binary_plist.h"

namespace gputally::xcode {

class Archive;

// A value in an archive, or nothing. An accessor of another type gives nothing.
class Node {
 public:
  Node(const Archive& archive, PlistObject object);

  explicit operator bool() const { return object_.kind != PlistKind::none; }
  std::optional<double> number() const;
  std::string_view text() const;
  std::string_view data() const;
  std::vector<Node> items() const;
  std::vector<std::pair<Node, Node>> entries() const;
  // A member of an object, or an entry of a dictionary.
  Node operator[](const char* key) const;

 private:
  const BinaryPlist& plist() const;
  Node member(const char* key) const;
  PlistObject contents(const char* key) const;

  const Archive* archive_;
  PlistObject object_;
};

class Archive {
 public:
  // The bytes must outlive it. It and its nodes throw std::runtime_error with the cause.
  explicit Archive(std::string_view bytes);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  Node root() const;

 private:
  friend class Node;

  BinaryPlist plist_;
  PlistObject objects_;
};

}  // namespace gputally::xcode
