/* The core's way to the device registers, which Python models. */
#include "machine.h"

#define DWT_CYCCNT 0xE0001004u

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

EXPORT uint64_t on_device_read(void *engine, uint64_t offset, unsigned size_bytes, Window *window) {
    Machine *m = window->machine;
    Shared *shared = &m->shared;
    uint32_t address = window->start + (uint32_t)offset;
    (void)engine;

    if (address == m->steady_address && size_bytes == m->steady_size) {
        m->polls++;
        return m->steady_value;
    }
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
    m->shared.write_device(address, size_bytes, (uint32_t)value);
}
