#include "region_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

namespace gputally::perfdata {
namespace {

// For exit() with a region still alive. A forked child must leave its parent's files alone.
class LiveFiles {
 public:
  static LiveFiles& all() {
    static auto* const files = [] {  // never destroyed, since static regions outlive any static
      std::atexit([] { all().remove(""); });
      return new LiveFiles;
    }();
    return *files;
  }

  void add(const std::string& path) {
    const std::lock_guard lock(mutex_);
    makers_[path] = ::getpid();
  }

  // Every file whose path starts so.
  void remove(const std::string& prefix) {
    const std::lock_guard lock(mutex_);
    std::erase_if(makers_, [&](const auto& file) {
      if (!file.first.starts_with(prefix)) return false;
      if (file.second == ::getpid()) ::unlink(file.first.c_str());
      return true;
    });
  }

 private:
  std::mutex mutex_;
  std::map<std::string, pid_t> makers_;
};

// Not hsperfdata_*, where jps would take the file for a JVM's.
std::string private_folder() {
  std::string folder = "/tmp/gputally_" + std::to_string(::geteuid());
  ::mkdir(folder.c_str(), 0700);
  struct stat status {};
  if (::lstat(folder.c_str(), &status) != 0)
    throw std::system_error(errno, std::generic_category(), folder);
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & 077U) != 0) {
    throw std::system_error(EACCES, std::generic_category(),
                            folder + " is not this user's private folder");
  }
  return folder;
}

// A file is locked before it gets its size, and stays locked for as long as it is mapped.
void remove_abandoned(const std::string& folder) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const int file = ::open(entry.path().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) continue;
    if (::lseek(file, 0, SEEK_END) > 0 && ::flock(file, LOCK_EX | LOCK_NB) == 0)
      ::unlink(entry.path().c_str());
    ::close(file);
  }
}

// Written out now: on a full disk, touching an unwritten page later would raise SIGBUS.
void* fill_and_map(int file, std::size_t bytes) {
  errno = ENOSPC;
  if (::flock(file, LOCK_EX) != 0 ||
      ::write(file, std::string(bytes, '\0').data(), bytes) != static_cast<ssize_t>(bytes))
    return MAP_FAILED;
  return ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

}  // namespace

RegionFile::RegionFile(std::size_t bytes) {
  const auto folder = private_folder();
  remove_abandoned(folder);
  path_ = folder + "/" + std::to_string(::getpid()) + ".XXXXXX";
  const int file = ::mkostemp(path_.data(), O_CLOEXEC);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path_);
  void* memory = fill_and_map(file, bytes);
  const int error = errno;
  ::close(file);
  if (memory == MAP_FAILED) {
    ::unlink(path_.c_str());
    throw std::system_error(error, std::generic_category(), path_);
  }
  bytes_ = {static_cast<char*>(memory), bytes};
  LiveFiles::all().add(path_);
}

RegionFile::~RegionFile() {
  LiveFiles::all().remove(path_);
  ::munmap(bytes_.data(), bytes_.size());
}

}  // namespace gputally::perfdata
