#include "collectors/wddm/instances.h"

#include "host/text.h"
#include "tests/support/check.h"

namespace gputally::wddm {

TEST_CASE("an instance's name gives its process, adapter and node, in any letter case") {
  const std::string name = "pid_856_luid_0x00000001_0x000098FE_phys_0_eng_10_engtype_Compute_1";
  const auto instance = parse_instance(GENERATE(false, true) ? to_lower(name) : name).value();
  CHECK(instance.pid == Pid{856});
  CHECK(instance.luid == Luid{0x98FE, 1});
  CHECK(instance.node == 10U);
  CHECK(instance.engine == "compute");
  CHECK(parse_instance("luid_0x00000000_0x0000B750_phys_1#2").value().physical == 1);
}

TEST_CASE("engine types map to our vocabulary") {
  for (const auto& [type, engine] :
       std::map<std::string, std::string>{{"Graphics_1", "render"},
                                          {"High Priority Compute", "compute"},
                                          {"Copy", "copy"},
                                          {"VideoDecode", "decode"},
                                          {"VideoEncode", "encode"},
                                          {"VideoProcessing", "enhance"},
                                          {"Security", "other"},
                                          {"", "other"}}) {
    CHECK(parse_instance("pid_1_luid_0x0_0x3d_phys_0_eng_0_engtype_" + type).value().engine ==
          engine);
  }
}

TEST_CASE("other names are no instances") {
  CHECK_FALSE(parse_instance(GENERATE("", "_Total", "pid_1", "luid_0x0", "luid_0x0_0xZ_phys_0",
                                      "luid_0x0_0x100000000_phys_0")));
}

TEST_CASE("half a surrogate pair stays text") {
  CHECK(from_utf16(u"é\xD800!") == "é\xEF\xBF\xBD!");
}

}  // namespace gputally::wddm
