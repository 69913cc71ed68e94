// Adapters as Windows' graphics kernel shows them. Any thread.
#pragma once

#include "collectors/wddm/abi.h"
#include "host/shared_library.h"
#include "model/reading.h"

namespace gputally::wddm {

class Kernel {
 public:
  // Throws std::runtime_error where the library or one of its functions is missing.
  explicit Kernel(const std::string& file) : library_(file) {}

  // Throws std::runtime_error.
  std::vector<Luid> adapters() const;

 private:
  friend class Adapter;
  template <class Argument>
  using Call = std::int32_t (*)(Argument*);

  SharedLibrary library_;
  Call<EnumAdapters> enumerate_ = library_.require("D3DKMTEnumAdapters2");
  Call<OpenFromLuid> open_ = library_.require("D3DKMTOpenAdapterFromLuid");
  Call<const U32> close_ = library_.require("D3DKMTCloseAdapter");
  Call<InfoQuery> query_ = library_.require("D3DKMTQueryAdapterInfo");
};

class Adapter {
 public:
  // Throws std::runtime_error when no adapter has the LUID any more.
  Adapter(const Kernel& kernel, Luid luid);
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  ~Adapter() { kernel_.close_(&handle_); }

  // False for software renderers and virtual displays.
  bool is_gpu() const;
  // Its `gpu` is empty where there is no PCI address, as in some virtual machines.
  Identity identity() const;
  void inspect(Reading& out) const;

 private:
  template <class Answer>
  std::optional<Answer> ask(Answer inputs = {}) const;
  void inspect_core(Reading& out) const;

  const Kernel& kernel_;
  U32 handle_ = 0;
};

// Windows has the PCI domain in the bus number's upper bits. Empty for a placeholder.
std::string pci_address(const BusAddress& address);

}  // namespace gputally::wddm
