// The steps from a launch's arguments to its plan, apart from choosing the variant. Like the rules
// of geometry and overlap, they need no compiler. Those that check something throw ArgumentError.
#pragma once

#include "driver/compiled.hpp"
#include "driver/kernel_facts.hpp"
#include "driver/launch_arguments.hpp"

namespace clyth::driver {

/// Fills in Plan::access, and checks that what is written may be.
void note_access(const KernelFacts& kernel, const Usage& usage, const LaunchArguments& arguments,
                 Plan& plan);

/// The kind that assumes nothing of a launch with this plan's geometry.
LaunchKind general_kind(const KernelFacts& kernel, const Target& target, const Plan& plan);
/// Adds to the general `kind` all that this launch allows a variant to assume.
LaunchKind classify(const Usage& usage, const LaunchArguments& arguments, const Plan& plan,
                    LaunchKind kind);

/// False if it would keep its work-items' variables in more local memory than there is.
bool has_room(const Compiled& compiled, const Target& target, const Plan& plan);

/// Checks that the device can run the variant, and fills in the sizes that the driver is given.
void lay_out_launch(const KernelFacts& kernel, const Compiled& compiled, const Target& target,
                    LaunchArguments& arguments, Plan& plan);

/// Gives a plan that has no slots the variant, and a slot for each of its parameters.
void make_slots(const Compiled& compiled, Plan& plan);
/// Works out the bytes or the size of one.
void fill_slot(Slot& slot, const ir::Variable& parameter, const LaunchArguments& arguments,
               Plan& plan);

}  // namespace clyth::driver
