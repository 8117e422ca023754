#include <pugixml.hpp>
#include <sstream>

#include "harness/report/report.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

pugi::xml_node add_test(pugi::xml_node suite, const std::string& group, const std::string& name) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("classname") = group.c_str();
  test.append_attribute("name") = name.c_str();
  return test;
}

pugi::xml_node add_result(pugi::xml_node test, const char* element, const std::string& message) {
  pugi::xml_node result = test.append_child(element);
  result.append_attribute("message") = message.c_str();
  return result;
}

// Many readers show only a test's first failure, so each finding is a test of its own.
void add_tests(pugi::xml_node suite, const CellReport& cell, const std::vector<Finding>& findings) {
  const std::string op = op_name(cell.op);
  const std::string type = type_name(cell.type);
  int failures = 0;
  for (const Finding& finding : findings) {
    if (finding.op != cell.op || finding.type != cell.type) continue;
    const std::string name = ++failures == 1 ? type : fmt::format("{} ({})", type, failures);
    pugi::xml_node failure = add_result(add_test(suite, op, name), "failure", finding.detail);
    failure.append_attribute("type") = std::string(kind_name(finding.kind)).c_str();
    failure.text() = to_text(finding, cell.tally.cases).c_str();
  }
  if (failures > 0) return;
  const pugi::xml_node test = add_test(suite, op, type);
  if (cell.tally.checked > 0) return;
  add_result(test, "skipped",
             cell.refusals.empty() ? "no case was checked" : cell.refusals[0].reason);
}

}  // namespace

std::string to_junit(const Report& report) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  suite.append_attribute("name") =
      printable_line(fmt::format("litecheck {} {}", report.command, report.target)).c_str();
  if (report.seed) {
    pugi::xml_node seed = suite.append_child("properties").append_child("property");
    seed.append_attribute("name") = "seed";
    seed.append_attribute("value") = *report.seed;
  }
  for (const CellReport& cell : report.cells) add_tests(suite, cell, report.findings);
  std::vector<std::string> errors(report.errors.begin(), report.errors.end());
  if (report.interrupted) errors.emplace_back("the run was interrupted");
  if (errors.empty() && report.exit_status() == 2) errors.emplace_back("nothing was checked");
  for (size_t i = 0; i < errors.size(); ++i) {
    add_result(add_test(suite, "litecheck", fmt::format("error {}", i + 1)), "error", errors[i]);
  }
  suite.append_attribute("tests") = suite.select_nodes("testcase").size();
  suite.append_attribute("failures") = suite.select_nodes("testcase/failure").size();
  suite.append_attribute("errors") = errors.size();
  suite.append_attribute("skipped") = suite.select_nodes("testcase/skipped").size();
  suite.append_attribute("time") = fmt::format("{:.3f}", report.seconds).c_str();
  std::ostringstream xml;
  document.save(xml, "  ");
  return xml.str();
}

}  // namespace litecheck::harness
