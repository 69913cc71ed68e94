// An NSKeyedArchiver archive. References are followed one step at a time, so a cycle is harmless.
// One thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace gputally::xcode {

class Archive;

// A value in an archive, or nothing. An accessor of another type gives nothing.
class Node {
 public:
  Node(const Archive& archive, void* plist);

  explicit operator bool() const { return plist_ != nullptr; }
  std::optional<double> number() const;
  std::string_view text() const;
  std::string_view data() const;
  std::vector<Node> items() const;
  std::vector<std::pair<Node, Node>> entries() const;
  // A member of an object, or an entry of a dictionary.
  Node operator[](const char* key) const;

 private:
  Node member(const char* key) const;

  const Archive* archive_;
  void* plist_;
};

class Archive {
 public:
  // Throws std::runtime_error with the cause.
  explicit Archive(std::string_view bytes);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  Node root() const;

 private:
  friend class Node;

  std::unique_ptr<void, void (*)(void*)> plist_;
  std::vector<void*> objects_;
  // Objects are shared, so a few of them can stand for endless work.
  mutable std::size_t steps_left_;
};

}  // namespace gputally::xcode
