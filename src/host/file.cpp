#include "host/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "host/text.h"

namespace gputally {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::error_code last_error() { return {errno, std::generic_category()}; }

Contents read_page(const Path& path) {
  const Descriptor file = open_to_read(path.c_str());
  return file ? read_page(file) : Contents{.error = last_error()};
}

Contents read_page(const Descriptor& file) {
  std::array<char, page_bytes> buffer;
  const auto length = read_from_start(file, buffer);
  if (length < 0) return {.error = last_error()};
  return {.bytes = {buffer.data(), static_cast<std::size_t>(length)}};
}

void throw_if_exhausted(std::error_code error) {
  if (error == std::errc::too_many_files_open || error == std::errc::too_many_files_open_in_system)
    throw std::system_error(error);
}

std::string read_text(const Path& path) {
  const auto [text, error] = read_page(path);
  throw_if_exhausted(error);
  return std::string(trim(text));
}

std::string read_lines(const Path& path) {
  auto [text, error] = read_page(path);
  throw_if_exhausted(error);
  if (text.size() == page_bytes) text.resize(text.rfind('\n') + 1);
  return std::move(text);
}

std::string read_whole(const Path& path, std::size_t max_mib) {
  const Descriptor file = open_to_read(path.c_str());
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw std::system_error(last_error());
  std::string bytes;
  auto size = static_cast<std::size_t>(status.st_size);
  for (std::size_t filled = 0; size <= max_mib << 20U; size = std::max(size, filled)) {
    bytes.resize(size + page_bytes);
    const auto length =
        ::read(file.get(), bytes.data() + filled, static_cast<unsigned>(bytes.size() - filled));
    if (length < 0) throw std::system_error(last_error());
    if (length == 0) {
      bytes.resize(filled);
      return bytes;
    }
    filled += static_cast<std::size_t>(length);
  }
  throw std::runtime_error("it is over the limit of " + std::to_string(max_mib) + " MiB");
}

std::string read_text_file(const Path& path) {
  try {
    auto text = read_whole(path, 1);
    // PowerShell's ">" writes UTF-16.
    if (text.starts_with("\xFF\xFE")) text = from_utf16(text.substr(2), std::endian::little);
    if (text.starts_with("\xFE\xFF")) text = from_utf16(text.substr(2), std::endian::big);
    if (text.find('\0') != std::string::npos)
      throw std::runtime_error("it is not text, or is UTF-16 with no BOM; save it as UTF-8");
    return text;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot read " + path.string() + ": " + error.what());
  }
}

std::vector<std::string> list_names(const Path& folder, std::error_code& error) {
  std::vector<std::string> names;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> list_names(const Path& folder) {
  std::error_code error;
  auto names = list_names(folder, error);
  throw_if_exhausted(error);
  return names;
}

std::vector<std::string> list_addresses(const Path& folder) {
  auto names = list_names(folder);
  std::erase_if(names, [](const std::string& name) { return !contains(name, ":"); });
  return names;
}

std::vector<unsigned> list_numbered(const Path& folder, std::string_view prefix,
                                    std::string_view suffix) {
  std::vector<unsigned> numbers;
  for (const auto& name : list_names(folder)) {
    if (const auto number = number_between(name, prefix, suffix)) numbers.push_back(*number);
  }
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

Path real_path(const Path& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

}  // namespace gputally
