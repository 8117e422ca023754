#include "property/property.h"

#include <cstdlib>
#include <sstream>

namespace litecheck::property {

uint32_t RapidChoices::below(uint32_t count) { return *property::between<uint32_t>(0, count - 1); }

rc::detail::TestParams parameters(int cases) {
  if (std::getenv("RC_PARAMS") != nullptr) return rc::detail::configuration().testParams;
  rc::detail::TestParams fixed;
  fixed.seed = 1;
  fixed.maxSuccess = cases;
  return fixed;
}

void report(const rc::detail::TestResult& result) {
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace litecheck::property
