// Usage: stock_exposer ADDRESS PAGE. Serves the page's series from prometheus-cpp's own Registry
// and Exposer, until its standard input ends.
#include <fstream>
#include <iostream>

#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include "metrics/labels.h"

int main(int count, char** arguments) {
  if (count != 3) return 1;
  const auto registry = std::make_shared<prometheus::Registry>();
  std::ifstream page(arguments[2]);
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with('#')) continue;
    const auto name_end = line.find_first_of("{ ");
    const auto value_start = line.rfind(' ');
    const auto labels = gputally::parse_labels(
        name_end == value_start ? "" : line.substr(name_end + 1, value_start - name_end - 2));
    prometheus::BuildGauge()
        .Name(line.substr(0, name_end))
        .Register(*registry)
        .Add({labels.begin(), labels.end()})
        .Set(std::stod(line.substr(value_start)));
  }
  prometheus::Exposer exposer(arguments[1]);
  exposer.RegisterCollectable(registry);
  std::cout << "ready" << std::endl;
  std::cin.get();
}
