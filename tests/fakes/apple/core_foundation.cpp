#include <array>
#include <cstring>
#include <memory>

#include "tests/fakes/apple/mac.h"

namespace fake {
namespace {

std::map<const void*, std::unique_ptr<Plain>> owned;

}  // namespace

Mac& mac() {
  static Mac the_mac;
  return the_mac;
}

std::size_t live_objects() { return owned.size(); }

Plain array_of(std::vector<Plain> items) {
  Plain array(Plain::array, "");
  array.items = std::move(items);
  return array;
}

Plain dictionary_of(const std::map<std::string, Plain>& entries) {
  Plain dictionary(Plain::dictionary, "");
  for (const auto& [key, value] : entries) {
    dictionary.keys.push_back(key);
    dictionary.items.push_back(value);
  }
  return dictionary;
}

const Plain* hand_out(Plain value) {
  auto object = std::make_unique<Plain>(std::move(value));
  const Plain* ref = object.get();
  owned[ref] = std::move(object);
  return ref;
}

void take_back(const void* ref) {
  if (owned.erase(ref) == 0)
    mac().misuses.emplace_back("released an object that is null, borrowed or gone");
}

const Plain* expect(const void* ref, Plain::Type type) {
  static const Plain nothing(Plain::opaque, "");
  const auto* object = static_cast<const Plain*>(ref);
  if (object != nullptr && object->type == type) return object;
  mac().misuses.emplace_back("passed a null or an object of the wrong type");
  return &nothing;
}

const Plain* entry(const Plain& dictionary, const std::string& key) {
  for (std::size_t i = 0; i < dictionary.keys.size(); ++i) {
    if (dictionary.keys[i] == key) return &dictionary.items[i];
  }
  return nullptr;
}

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter): Apple's names
extern "C" {
std::array<char, 48> kCFTypeDictionaryKeyCallBacks;
std::array<char, 40> kCFTypeDictionaryValueCallBacks;

void CFRelease(const void* ref) { take_back(ref); }
unsigned long CFGetTypeID(const Plain* ref) { return ref->type; }
unsigned long CFStringGetTypeID() { return Plain::string; }
unsigned long CFNumberGetTypeID() { return Plain::number; }
unsigned long CFDataGetTypeID() { return Plain::data; }
unsigned long CFArrayGetTypeID() { return Plain::array; }
unsigned long CFDictionaryGetTypeID() { return Plain::dictionary; }
const void* CFStringCreateWithCString(const void*, const char* text, std::uint32_t) {
  return hand_out(text);
}
std::uint8_t CFStringGetCString(const void* ref, char* buffer, long room, std::uint32_t) {
  const std::string& text = expect(ref, Plain::string)->bytes;
  if (static_cast<long>(text.size()) >= room) return 0;
  std::memcpy(buffer, text.c_str(), text.size() + 1);
  return 1;
}
const void* CFNumberCreate(const void*, long type, const std::int64_t* value) {
  return type == 4 ? hand_out(*value) : nullptr;
}
std::uint8_t CFNumberGetValue(const void* ref, long type, std::int64_t* value) {
  *value = expect(ref, Plain::number)->integer;
  return type == 4 ? 1 : 0;
}
long CFDataGetLength(const void* ref) {
  return static_cast<long>(expect(ref, Plain::data)->bytes.size());
}
const char* CFDataGetBytePtr(const void* ref) { return expect(ref, Plain::data)->bytes.data(); }
long CFArrayGetCount(const void* ref) {
  return static_cast<long>(expect(ref, Plain::array)->items.size());
}
const void* CFArrayGetValueAtIndex(const void* ref, long index) {
  return &expect(ref, Plain::array)->items.at(static_cast<std::size_t>(index));
}
const void* CFDictionaryGetValue(const void* ref, const void* key) {
  return entry(*expect(ref, Plain::dictionary), expect(key, Plain::string)->bytes);
}
const void* CFDictionaryCreate(const void*, const Plain** keys, const Plain** values, long count,
                               const void*, const void*) {
  std::map<std::string, Plain> entries;
  for (long i = 0; i < count; ++i) entries.emplace(keys[i]->bytes, *values[i]);
  return hand_out(dictionary_of(entries));
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

}  // namespace fake
