/* A leaf without a frame, called by a function with one, called by the outermost. Then code
 * without call frame information. Never run. */

#define FUNCTION(name) .globl name; .type name, %function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

  .text
#ifdef __aarch64__
FUNCTION (leaf)
  ret
END (leaf)

FUNCTION (framed)
  stp x29, x30, [sp, -16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  bl leaf
END (framed)

FUNCTION (outermost)
  .cfi_undefined x30
  bl framed
END (outermost)
#else
FUNCTION (leaf)
  ret
END (leaf)

FUNCTION (framed)
  push %rbp
  mov %rsp, %rbp
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  call leaf
END (framed)

FUNCTION (outermost)
  .cfi_undefined %rip
  call framed
END (outermost)
#endif

  .globl past_all
past_all:

#define BARE(name) .globl name; .type name, %function; name:
#define END_BARE(name) .size name, . - name

/* A signal handler returns to sigreturn, and a fiber to fiber_end. */
#ifdef __aarch64__
  nop
BARE (sigreturn)
  mov x8, 139
  svc 0
END_BARE (sigreturn)

BARE (fiber_end)
  brk 0
END_BARE (fiber_end)

/* It has room above its frame record, and calls a function that has only a frame pointer. */
FUNCTION (spacious)
  stp x29, x30, [sp, -32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
  mov x29, sp
  bl undescribed
END (spacious)

BARE (undescribed)
  ret
END_BARE (undescribed)
#else
  nop
BARE (sigreturn)
  mov $15, %rax
  syscall
END_BARE (sigreturn)

BARE (fiber_end)
  hlt
END_BARE (fiber_end)
#endif
