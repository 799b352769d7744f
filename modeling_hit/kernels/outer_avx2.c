#include "outer_problem.h"

#ifdef X86_KERNELS
#include <immintrin.h>

#define KERNEL attend_avx2
#define STEPPER step_avx2
#define ENCODER encode_avx2
#define LANES 8
#define TARGET __attribute__((target("avx2,fma")))
#define NATIVE_MAX _mm256_max_ps
#define NATIVE_MIN _mm256_min_ps
#include "outer_kernel.h"
#include "step_kernel.h"
#include "encode_kernel.h"
#endif
