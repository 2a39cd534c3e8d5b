// The handles that are alive. None is ever reused, so a destroyed one stays invalid.
//
// Any thread may call these, in exit handlers too. They throw for a handle that names nothing of their kind.
#pragma once

#include "plan.hpp"

namespace pprim::cudpp::handles {

CUDPPHandle add_library();
CUDPPHandle add_plan(std::shared_ptr<plan> added);

void require_library(CUDPPHandle handle);
std::shared_ptr<plan> find_plan(CUDPPHandle handle);

/// For either kind. A plan ends when the last call that has found it returns.
void remove(CUDPPHandle handle);

}  // namespace pprim::cudpp::handles
