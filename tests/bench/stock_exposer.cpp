// Usage: stock_exposer ADDRESS PAGE. Serves the page's series from prometheus-cpp's own Registry
// and Exposer, until its standard input ends.
#include <fstream>
#include <iostream>

#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

namespace {

// The benchmark's label values hold no quote.
prometheus::Labels parse_labels(const std::string& line) {
  prometheus::Labels labels;
  for (auto name = line.find('{'), equals = line.find("=\""); equals != std::string::npos;
       equals = line.find("=\"", name)) {
    const auto end = line.find('"', equals + 2);
    labels[line.substr(name + 1, equals - name - 1)] = line.substr(equals + 2, end - equals - 2);
    name = end + 1;
  }
  return labels;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 1;
  const auto registry = std::make_shared<prometheus::Registry>();
  std::ifstream page(arguments[2]);
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with('#')) continue;
    const auto name_end = line.find_first_of("{ ");
    const auto value_start = line.rfind(' ');
    prometheus::BuildGauge()
        .Name(line.substr(0, name_end))
        .Register(*registry)
        .Add(parse_labels(line))
        .Set(std::stod(line.substr(value_start)));
  }
  prometheus::Exposer exposer(arguments[1]);
  exposer.RegisterCollectable(registry);
  std::cout << "ready" << std::endl;
  std::cin.get();
}
