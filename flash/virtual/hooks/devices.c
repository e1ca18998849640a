/* The core's way to the device registers, which Python models.
 *
 * What firmware does in its tightest loops is answered here: reading the cycle counter, polling a
 * register that has not changed, and programming flash word by word.
 */
#include "machine.h"

#define DWT_CYCCNT 0xE0001004u
#define FLASH_SR 0x40023C0Cu
#define FLASH_CR 0x40023C10u
#define CR_PG 0x001u
#define CR_PSIZE 0x300u
#define CR_WORDS 0x200u

typedef struct {
    Machine *machine;
    uint32_t start;
} Window;

/* Work out which instruction of the running block is reaching `address`, and so the time.
 * Unicorn does not say, so without the instruction hook it is the next one that fits. */
static void locate(Machine *m, uint32_t address, unsigned access) {
    Shared *shared = &m->shared;
    const Block *block = m->block;

    for (Instruction *i = m->next; !shared->watching_instructions && i <= block->last; i++) {
        uint32_t size_bytes = (uint32_t)i->unit_bytes * i->transfers;
        if ((i->flags & access) && address - effective_address(m, i) < size_bytes) {
            m->next = i + 1;
            break;
        }
    }
    const Instruction *i = m->next > block->first ? m->next - 1 : block->first;
    shared->pc = i->address;
    shared->now_cycles = start_of(m, i) + i->cycles;
    shared->now_instructions = shared->instructions - (uint64_t)(block->last - i);
}

/* Carry out a write, if it is one of those that program a word when nothing is amiss. */
static bool programs_flash(Machine *m, uint32_t address, uint32_t value) {
    Flash *flash = &m->shared.flash;
    const Region *region = &m->shared.regions[0];

    if (address == FLASH_CR && !((flash->control | value) & ~(CR_PG | CR_PSIZE))) {
        flash->control = value;
        return true;
    }
    if (address - region->start >= region->size_bytes || !flash->is_plain ||
        flash->control != (CR_PG | CR_WORDS))
        return false;
    *(uint32_t *)(region->bytes + (address - region->start)) &= value;
    flash->programmed_bytes += 4;
    flash->changed = true;
    return true;
}

EXPORT uint64_t on_device_read(void *engine, uint64_t offset, unsigned size_bytes, Window *window) {
    Machine *m = window->machine;
    Shared *shared = &m->shared;
    uint32_t address = window->start + (uint32_t)offset;
    (void)engine;

    if (address == m->steady_address && size_bytes == m->steady_size) {
        m->polls++;
        return m->steady_value;
    }
    if ((address == FLASH_CR || address == FLASH_SR) && size_bytes == 4)
        return address == FLASH_CR ? shared->flash.control : shared->flash.status;
    locate(m, address, LOADS);
    if (address == DWT_CYCCNT && shared->counter_running) {
        m->timer_reads++;
        return (uint32_t)shared->now_cycles + shared->counter_offset;
    }

    uint64_t answer = shared->read_device(address, size_bytes);
    switch (answer >> 32) {
    case STEADY:
        m->polls++;
        m->steady_address = address;
        m->steady_size = size_bytes;
        m->steady_value = (uint32_t)answer;
        break;
    case FOLLOWS_TIME:
        m->timer_reads++;
        break;
    default:
        m->effects++;
        m->steady_size = 0;
    }
    return (uint32_t)answer;
}

EXPORT void on_device_write(void *engine, uint64_t offset, unsigned size_bytes, uint64_t value,
                            Window *window) {
    Machine *m = window->machine;
    uint32_t address = window->start + (uint32_t)offset;
    (void)engine;

    locate(m, address, STORES);
    m->steady_size = 0;
    if (size_bytes != 4 || !programs_flash(m, address, (uint32_t)value))
        m->shared.write_device(address, size_bytes, (uint32_t)value);
}
