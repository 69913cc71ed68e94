#include <fmt/format.h>

#include "host/shared_library.h"
#include "host/text.h"
#include "host/win32.h"

namespace gputally {

// A bare name is never looked for in PATH, or beside the program.
Path locate_library(const Path& name) {
  if (name.has_parent_path()) return std::filesystem::absolute(name).make_preferred();
  Path system = system_folder() / name;
  if (name != "nvml.dll" || is_present(system)) return system;
  // Older drivers keep it here. It comes second, since a copy can outlive its driver.
  Path older = program_files_folder() / "NVIDIA Corporation\\NVSMI" / name;
  return is_present(older) ? older : system;
}

SharedLibrary::SharedLibrary(const std::string& name)
    : handle_(::LoadLibraryExW(locate_library(to_path(name)).c_str(), nullptr,
                               LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32)) {
  if (handle_ == nullptr)
    throw std::runtime_error(fmt::format("{}: {}", name, trim(last_win32_error().message())));
}

SharedLibrary::~SharedLibrary() { ::FreeLibrary(static_cast<HMODULE>(handle_)); }

void* SharedLibrary::find(const char* symbol) const {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

}  // namespace gputally
