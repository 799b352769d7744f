#include "outer_problem.h"

#ifdef X86_KERNELS
#include <immintrin.h>

#define KERNEL attend_avx512
#define STEPPER step_avx512
#define LANES 16
#define TARGET __attribute__((target("avx512f,fma")))
#define NATIVE_MAX _mm512_max_ps
#define NATIVE_MIN _mm512_min_ps
#include "outer_kernel.h"
#include "step_kernel.h"
#endif
