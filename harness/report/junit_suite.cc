#include "harness/report/junit_suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <sstream>

#include "model/text.h"

namespace litecheck::harness {

using Verdict = JunitTest::Verdict;

void JunitSuite::add_errors(std::vector<std::string> errors, bool was_interrupted) {
  if (was_interrupted) errors.emplace_back("the run was interrupted");
  for (size_t i = 0; i < errors.size(); ++i) {
    tests.push_back({"litecheck", fmt::format("error {}", i + 1), Verdict::kError, errors[i]});
  }
}

std::string to_xml(const JunitSuite& suite) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites").append_child("testsuite");
  const auto set = [](pugi::xml_node node, const char* name, const auto& value) {
    node.append_attribute(name) = printable_line(fmt::format("{}", value)).c_str();
  };
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(suite.tests, verdict, &JunitTest::verdict);
  };
  set(root, "name", suite.name);
  set(root, "tests", suite.tests.size());
  set(root, "failures", count(Verdict::kFailure));
  set(root, "errors", count(Verdict::kError));
  set(root, "skipped", count(Verdict::kSkipped));
  set(root, "time", fmt::format("{:.3f}", suite.seconds));
  if (suite.seed) {
    const pugi::xml_node seed = root.append_child("properties").append_child("property");
    set(seed, "name", "seed");
    set(seed, "value", *suite.seed);
  }
  for (const JunitTest& test : suite.tests) {
    pugi::xml_node node = root.append_child("testcase");
    set(node, "classname", test.group);
    set(node, "name", test.name);
    if (test.verdict == Verdict::kPassed) {
      if (!test.text.empty()) node.append_child("system-out").text() = test.text.c_str();
      continue;
    }
    constexpr std::array kElements{"", "failure", "error", "skipped"};
    const pugi::xml_node result = node.append_child(kElements[static_cast<size_t>(test.verdict)]);
    set(result, "message", test.message);
    if (!test.type.empty()) set(result, "type", test.type);
    if (!test.text.empty()) result.text() = printable(test.text).c_str();
  }
  if (!suite.notes.empty()) {
    root.append_child("system-out").text() =
        printable(fmt::to_string(fmt::join(suite.notes, "\n"))).c_str();
  }
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace litecheck::harness
