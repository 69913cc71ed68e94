#include "workloads/program_name.h"

#include "tests/support/check.h"

namespace gputally {

TEST_CASE("a program has its whole name, and not its thread's") {
  CHECK(program_name("pt_main_thread", {"/opt/conda/bin/python3", "train.py"},
                     "/opt/conda/bin/python3.11") == "python3");
  CHECK(program_name("VLLM::EngineCor", {"VLLM::EngineCore_DP1", "", ""}, "/usr/bin/python3.12") ==
        "VLLM::EngineCore_DP1");
  CHECK(program_name("text-generation", {"text-generation-launcher"}, "") ==
        "text-generation-launcher");
  CHECK(program_name("systemd", {"/sbin/init", "splash"}, "/usr/lib/systemd/systemd") == "systemd");
  CHECK(program_name("train_the_big_m", {"/usr/bin/python3", "-u", "./train_the_big_model.py", "x"},
                     "") == "train_the_big_model.py");
  CHECK(program_name("GPU thread", {"/opt/My App/app --type=gpu"}, "/opt/My App/app (deleted)") ==
        "app");
  CHECK(program_name("app", {"/opt/My App/app"}, "") == "app");
  CHECK(program_name("exe", {"/proc/self/exe --type=gpu"}, "/opt/chrome/chrome") == "chrome");
  CHECK(program_name("Big Game.exe", {R"(C:\Games\Big Game.exe)"}, "/usr/bin/wine64") ==
        "Big Game.exe");
  CHECK(program_name("job", {}, "") == "job");
  CHECK(program_name("a", {std::string(5000, 'b')}, "").size() == 128);
}

TEST_CASE("arguments in a title do not leak") {
  const std::string title = GENERATE(
      "worker --key secret", "worker\tsecret", "worker: secret", "worker:secret", "worker=secret",
      "worker[secret]", "worker(/data/secret)", "worker,secret", "worker?secret", "worker@secret",
      "worker://me:secret@host/secret", "/bin/worker /data/secret", "worker\nsecret");
  CAPTURE(title);
  CHECK(program_name(title.substr(0, 15), {title}, "/usr/bin/python3") == "worker");
  CHECK(program_name(title.substr(0, 15), {}, "") == "worker");
  CHECK(program_name("secret", {"worker", "-a", "-b", "secret"}, "") == "worker");
}

}  // namespace gputally
