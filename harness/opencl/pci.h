/* Completes the PCI address of a device whose driver leaves out the domain, as AMD's does. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Laid out as cl_khr_pci_bus_info gives it. */
struct pci_address {
    uint32_t domain, bus, slot, function;
};

/* Looks in the kernel's directory of PCI devices for this vendor's card at the rest of the address. Without
 * one the domain stays as it is. False if several domains have one, since the address would then name the
 * wrong card. */
bool pci_find_domain(const char *directory, unsigned vendor, struct pci_address *address);
