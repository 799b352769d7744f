#include "outer_problem.h"

/* Four lanes are NEON on Arm and SSE2 on any x86-64. */
#ifndef PORTABLE_LANES
#define PORTABLE_LANES 4
#endif

#define KERNEL attend_portable
#define STEPPER step_portable
#define ENCODER encode_portable
#define LANES PORTABLE_LANES
#define TARGET
#include "outer_kernel.h"
#include "step_kernel.h"
#include "encode_kernel.h"
