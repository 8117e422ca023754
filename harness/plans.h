#pragma once

#include "harness/campaign.h"
#include "harness/command_line.h"

// From what was typed to what is run. Each error names the option and what it takes.
namespace litecheck::harness {

Result<RunSettings> run_settings(const CommandLine& line);
Result<CampaignPlan> campaign_plan(const CommandLine& line);

}  // namespace litecheck::harness
