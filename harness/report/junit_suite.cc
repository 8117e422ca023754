#include "harness/report/junit_suite.h"

#include <algorithm>
#include <array>
#include <format>
#include <pugixml.hpp>

#include "harness/report/xml_text.h"
#include "model/text.h"

namespace litecheck::harness {

void JunitSuite::add_errors(std::vector<std::string> errors, bool was_interrupted) {
  if (was_interrupted) errors.emplace_back("the run was interrupted");
  for (size_t i = 0; i < errors.size(); ++i) {
    tests.push_back(
        {"litecheck", std::format("error {}", i + 1), JunitTest::Result::kError, errors[i]});
  }
}

std::string to_xml(const JunitSuite& suite) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites").append_child("testsuite");
  const auto set = [](pugi::xml_node node, const char* name, const auto& value) {
    node.append_attribute(name) = printable_line(std::format("{}", value)).c_str();
  };
  const auto count = [&](JunitTest::Result result) {
    return std::ranges::count(suite.tests, result, &JunitTest::result);
  };
  set(root, "name", suite.name);
  set(root, "tests", suite.tests.size());
  set(root, "failures", count(JunitTest::Result::kFailure));
  set(root, "errors", count(JunitTest::Result::kError));
  set(root, "skipped", count(JunitTest::Result::kSkipped));
  set(root, "time", std::format("{:.3f}", suite.seconds));
  if (suite.seed) {
    const pugi::xml_node seed = root.append_child("properties").append_child("property");
    set(seed, "name", "seed");
    set(seed, "value", *suite.seed);
  }
  for (const JunitTest& test : suite.tests) {
    pugi::xml_node node = root.append_child("testcase");
    set(node, "classname", test.group);
    set(node, "name", test.name);
    if (test.result == JunitTest::Result::kPassed) {
      if (!test.text.empty()) node.append_child("system-out").text() = test.text.c_str();
      continue;
    }
    constexpr std::array kElements{"", "failure", "error", "skipped"};
    const pugi::xml_node element = node.append_child(kElements[static_cast<size_t>(test.result)]);
    set(element, "message", test.message);
    if (!test.type.empty()) set(element, "type", test.type);
    if (!test.text.empty()) element.text() = printable(test.text).c_str();
  }
  if (!suite.notes.empty()) {
    root.append_child("system-out").text() = printable(joined(suite.notes, "\n")).c_str();
  }
  return text_of(document, "  ", pugi::format_default);
}

}  // namespace litecheck::harness
