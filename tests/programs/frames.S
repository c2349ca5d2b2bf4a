/* A leaf without a frame, called by a function with one, called by the outermost. Never run. */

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
