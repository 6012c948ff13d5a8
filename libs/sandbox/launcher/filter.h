/* Words for writing a seccomp filter as a list of rules. The first rule that matches decides. */
#pragma once

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#error "The seccomp filter is written for x86-64 and arm64 only."
#endif

#define ALLOW SECCOMP_RET_ALLOW
#define ASK SECCOMP_RET_USER_NOTIF
#define REFUSE(error) (SECCOMP_RET_ERRNO | (error))

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define IF(test, value, length) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, length)
#define UNLESS(test, value, length) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, length, 0)

/* Arguments are compared by their low 32 bits, which is all that the kernel reads of these. */
#define ON(call, action) LOAD(nr), IF(BPF_JEQ, SYS_##call, 1), RETURN(action)
#define ON_ARGUMENT(call, index, condition, action) \
  LOAD(nr), IF(BPF_JEQ, SYS_##call, 3), LOAD(args[index]), condition, RETURN(action)
#define ON_MASKED_ARGUMENT(call, index, mask, condition, action) \
  LOAD(nr), IF(BPF_JEQ, SYS_##call, 4), LOAD(args[index]),       \
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask), condition, RETURN(action)
#define ON_OPTION(level, name, action)                                            \
  LOAD(nr), IF(BPF_JEQ, SYS_setsockopt, 5), LOAD(args[1]), IF(BPF_JEQ, level, 3), \
      LOAD(args[2]), IS(name), RETURN(action)

#define IS(value) IF(BPF_JEQ, value, 1)
#define IS_NOT(value) UNLESS(BPF_JEQ, value, 1)
#define HAS_ANY(bits) IF(BPF_JSET, bits, 1)
