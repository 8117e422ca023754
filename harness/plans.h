#pragma once

#include "harness/campaign.h"
#include "harness/command_line.h"
#include "harness/layers/model_check.h"

// From what was typed to what is run. Each error names the option and what it takes.
namespace litecheck::harness {

// That reports and reproducers can be written where they are asked for.
Status check_destinations(const CommandLine& line);
Result<RunSettings> run_settings(const CommandLine& line);
Result<ModelPlan> model_plan(const CommandLine& line);
Result<CampaignPlan> campaign_plan(const CommandLine& line);

}  // namespace litecheck::harness
