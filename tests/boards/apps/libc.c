/* Applies the C library to cases that the host writes, and leaves the answers beside them. */
#include <fwkit/board.h>
#include <stdio.h>
#include <string.h>

#define TEST __attribute__((noinline, section(".text.tests")))

FWKIT_SDRAM union {
    struct {
        uint64_t dividend, divisor, quotient, remainder;
        int64_t signed_quotient, signed_remainder;
    } divisions[4096];
    struct {
        uint32_t function, to, from, count;
        uint8_t bytes[192];
    } moves[4096];
    struct {
        char format[20];
        int length;
        uint64_t argument;
        char text[480];
    } prints[4096];
} cases;

TEST int main(void)
{
    return 0;
}

TEST void divide(int count)
{
    for (__auto_type each = cases.divisions; count > 0; count--, each++) {
        each->quotient = each->dividend / each->divisor;
        each->remainder = each->dividend % each->divisor;
        each->signed_quotient = (int64_t)each->dividend / (int64_t)each->divisor;
        each->signed_remainder = (int64_t)each->dividend % (int64_t)each->divisor;
    }
}

TEST void move(int count)
{
    for (__auto_type each = cases.moves; count > 0; count--, each++) {
        uint8_t *to = each->bytes + each->to;
        if (each->function == 0) {
            memcpy(to, each->bytes + each->from, each->count);
        }
        if (each->function == 1) {
            memmove(to, each->bytes + each->from, each->count);
        }
        if (each->function == 2) {
            memset(to, (int)each->from, each->count);
        }
    }
}

TEST void print(int count, int is_64_bits)
{
    for (__auto_type each = cases.prints; count > 0; count--, each++) {
        each->length =
            is_64_bits
                ? snprintf(each->text, sizeof each->text, each->format, each->argument)
                : snprintf(each->text, sizeof each->text, each->format, (uint32_t)each->argument);
    }
}

TEST void print_text(const char *word)
{
    char small[6], copy[16];
    int length = snprintf(small, sizeof small, "%s-%s", word, word);
    printf("%s %d %d", small, length, snprintf(NULL, 0, "%s!", word));
    printf("|%8s|%-8.2s|%*d|%.*s|%3c|%%|%p\n", word, word, -4, 7, 3, word, word[0], (void *)0x2000);
    sprintf(copy, "%s", word);
    printf("%zu %d %d %d %d\n", strlen(copy), strcmp(copy, word), strcmp(word, "pear") < 0,
           strncmp(word, "apply", 4), memcmp(word, "ap\xff", 3) < 0);
}
