// A library of the system's that is loaded at run time. Any thread.
#pragma once

#include <stdexcept>
#include <string>

#include "host/file.h"

namespace gputally {

// The file that a name stands for, where that can be told without the loader.
Path locate_library(const Path& name);

class SharedLibrary {
 public:
  // Throws std::runtime_error in the loader's words.
  explicit SharedLibrary(const std::string& name);
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;
  ~SharedLibrary();

  // Null where the library lacks it.
  void* find(const char* symbol) const;

  // Converts to whichever pointer it initialises.
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };
  Symbol operator[](const char* symbol) const { return {find(symbol)}; }
  // Throws std::runtime_error where the library lacks it.
  Symbol require(const char* symbol) const {
    if (find(symbol) == nullptr) throw std::runtime_error(std::string(symbol) + " is missing");
    return (*this)[symbol];
  }

 private:
  void* handle_;
};

}  // namespace gputally
