# A seed with the table of Go 1.20 for one function and one inlined call. Real programs are too large.

        .text
code:   .fill 1200, 1, 0x90
code_end:

        .section .rodata
header: .long 0xfffffff1
        .byte 0, 0, 1, 8
        .quad 1, 1, 0, names - header, 0, 0, 0, 0
names:  .asciz "main.outer"
inner:  .asciz "main.inner"
units:  .long 0
files:  .asciz "main.go"
# Each row has a change of value, times two, and a length of code.
values: .byte 0
zeros:  .uleb128 2, 1200, 0
lines:  .uleb128 10, 600, 8, 600, 0
inline: .uleb128 0, 600, 2, 600, 0
index:  .long 0, record - index, code_end - code, 0
record: .long 0, 0, 0, 0, zeros - values, zeros - values, lines - values, 3, 0, 3
        .byte 0, 0, 0, 4
        .long 0, 0, inline - values
        .long -1, -1, -1, 0
calls:  .long 0, inner - names, 1, 7

        .section .noptrdata, "aw"
        .quad header
        .quad names, units - names, 0
        .quad units, 1, 0
        .quad files, values - files, 0
        .quad values, index - values, 0
        .quad index, calls - index, 0
        .quad index, 2, 0
        .quad 0, code, code_end, code, code_end
        .fill 16, 8, 0
        .quad calls
        .fill 8, 8, 0
