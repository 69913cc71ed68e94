// One library that stands in for CoreFoundation, IOKit and IOReport. A test describes the Mac, and
// the library counts every reference that it hands out. One thread only.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace fake {

// NOLINTNEXTLINE(misc-no-recursion): a tree copies itself
struct Plain {
  enum Type : unsigned long { string = 7, number, data, array, dictionary, opaque };

  Plain(const char* text) : type(string), bytes(text) {}
  Plain(std::int64_t value) : type(number), integer(value) {}
  Plain(int value) : type(number), integer(value) {}
  Plain(Type kind, std::string contents) : type(kind), bytes(std::move(contents)) {}

  Type type;
  std::string bytes;
  std::int64_t integer = 0;
  std::vector<std::string> keys;  // a dictionary's, beside `items`
  std::vector<Plain> items;
};

Plain array_of(std::vector<Plain> items);
Plain dictionary_of(const std::map<std::string, Plain>& entries);

struct Service {
  std::string class_name;
  std::string name;
  std::map<std::string, Plain> properties;
  std::uint64_t parent = 0;
};

struct Channel {
  std::string name;
  std::string unit;
  std::int64_t value = 0;
  std::uint64_t stamp = 0;
  std::vector<std::pair<std::string, std::int64_t>> states;
};

struct Mac {
  std::map<std::uint64_t, Service> services;  // by registry id
  std::map<std::string, std::vector<Channel>> groups;
  std::set<std::string> refused_groups;
  std::map<std::string, std::pair<std::string, std::string>> smc;  // type and bytes, by key
  std::map<std::string, int> hid_celsius;
  int wakes = 0;  // each ends the subscriptions made before it

  std::map<std::string, int> subscriptions;  // how many were made, by group
  std::vector<std::string> misuses;          // over-releases, wrong types, writes to the SMC
};

Mac& mac();
std::size_t live_objects();
std::size_t live_ports();

// For the library's own parts.
const Plain* hand_out(Plain value);
const Plain* expect(const void* ref, Plain::Type type);
const Plain* entry(const Plain& dictionary, const std::string& key);
void take_back(const void* ref);

}  // namespace fake
