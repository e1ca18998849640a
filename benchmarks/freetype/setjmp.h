/* FreeType leaves a band that overflows its cells by longjmp, which fwkit's C library lacks. */
typedef int jmp_buf[10];

__attribute__((naked, returns_twice)) static int setjmp(jmp_buf buffer)
{
    __asm__("mov r12, sp\n stm r0, {r4-r12, lr}\n movs r0, #0\n bx lr");
}

__attribute__((naked, noreturn)) static void longjmp(jmp_buf buffer, int value)
{
    __asm__("ldm r0, {r4-r12, lr}\n mov sp, r12\n mov r0, r1\n bx lr");
}
