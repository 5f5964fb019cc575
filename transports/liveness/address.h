/* transports/liveness/address.h: the IP addresses on which a rank lets itself be watched. */
#ifndef OSC_TRANSPORTS_LIVENESS_ADDRESS_H
#define OSC_TRANSPORTS_LIVENESS_ADDRESS_H

#include "osc/base/compiler.h"

#include <ifaddrs.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>

enum { OSC__MOST_IPS = 4 };
enum { OSC__IFF_UP = 0x1, OSC__IFF_RUNNING = 0x40 }; /* hidden by -std=c11 */

typedef struct osc__ip {
    uint8_t bytes[16];
    uint8_t length;      /* of `bytes`: 4 or 16 */
    uint8_t prefix_bits; /* that name the subnet */
    uint16_t port;       /* in network order */
} osc__ip;

typedef struct osc__ip_list {
    uint32_t count;
    osc__ip items[OSC__MOST_IPS];
} osc__ip_list;

typedef union osc__socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} osc__socket_address;

static inline int osc__ip_family(const osc__ip *ip)
{
    return ip->length == 4 ? AF_INET : AF_INET6;
}

/* Returns the length of *out. */
static inline socklen_t osc__ip_to_socket(const osc__ip *ip, osc__socket_address *out)
{
    memset(out, 0, sizeof *out);
    out->any.sa_family = (sa_family_t)osc__ip_family(ip);
    if (ip->length == 4) {
        out->v4.sin_port = ip->port;
        memcpy(&out->v4.sin_addr, ip->bytes, 4);
        return sizeof out->v4;
    }
    out->v6.sin6_port = ip->port;
    memcpy(&out->v6.sin6_addr, ip->bytes, 16);
    return sizeof out->v6;
}

static inline osc__ip osc__ip_from_socket(const struct sockaddr *given)
{
    const bool v4 = given->sa_family == AF_INET;
    osc__socket_address address;
    osc__ip ip = {{0}, (uint8_t)(v4 ? 4 : 16), 0, 0};

    memcpy(&address, given, v4 ? sizeof address.v4 : sizeof address.v6);
    ip.port = v4 ? address.v4.sin_port : address.v6.sin6_port;
    memcpy(ip.bytes, v4 ? (void *)&address.v4.sin_addr : (void *)&address.v6.sin6_addr, ip.length);
    return ip;
}

static inline bool osc__ip_equal(const osc__ip *a, const osc__ip *b)
{
    return a->length == b->length && memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

static inline bool osc__ip_is_loopback(const osc__ip *ip)
{
    static const uint8_t v6[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

    return ip->length == 4 ? ip->bytes[0] == 127 : memcmp(ip->bytes, v6, sizeof v6) == 0;
}

/* Such an address is useless without an interface number, which differs from host to host. */
static inline bool osc__ip_needs_scope(const osc__ip *ip)
{
    return ip->length == 16 && ip->bytes[0] == 0xfe && (ip->bytes[1] & 0xc0) == 0x80;
}

static inline bool osc__ip_in_subnet(const osc__ip *ip, const osc__ip *subnet)
{
    for (unsigned bit = 0; bit < subnet->prefix_bits; bit++)
        if ((ip->bytes[bit / 8] ^ subnet->bytes[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return ip->length == subnet->length;
}

static inline bool osc__is_listed_device(const char *devices, const char *name)
{
    while (*devices != '\0') {
        const size_t length = strcspn(devices, ",");

        if (length == strlen(name) && memcmp(devices, name, length) == 0)
            return true;
        devices += length + (devices[length] == ',');
    }
    return false;
}

static inline osc__ip osc__ip_of_interface(const struct ifaddrs *entry)
{
    osc__ip ip = osc__ip_from_socket(entry->ifa_addr);
    const osc__ip mask = osc__ip_from_socket(entry->ifa_netmask);
    int bits = 0;

    for (size_t i = 0; i < mask.length; i++)
        bits += __builtin_popcount(mask.bytes[i]);
    ip.prefix_bits = (uint8_t)bits;
    return ip;
}

/* Adds the addresses of one family that another host could use. NULL `devices` allows any. */
static inline void osc__ip_collect(osc__ip_list *list, const struct ifaddrs *entry, int family,
                                   const char *devices)
{
    const unsigned needed = devices != NULL ? OSC__IFF_UP : OSC__IFF_UP | OSC__IFF_RUNNING;

    for (; entry != NULL && list->count < OSC__MOST_IPS; entry = entry->ifa_next) {
        if (entry->ifa_addr == NULL || entry->ifa_netmask == NULL ||
            entry->ifa_addr->sa_family != family || (entry->ifa_flags & needed) != needed ||
            (devices != NULL && !osc__is_listed_device(devices, entry->ifa_name)))
            continue;
        const osc__ip ip = osc__ip_of_interface(entry);
        if (!osc__ip_is_loopback(&ip) && !osc__ip_needs_scope(&ip))
            list->items[list->count++] = ip;
    }
}

/* The IPv4 addresses of `devices`, else their IPv6 ones, else loopback. False, with errno set, if
 * the interfaces cannot be listed. */
static inline bool osc__ip_choose(osc__ip_list *list, const char *devices, bool any_device)
{
    static const osc__ip loopback = {{127, 0, 0, 1}, 4, 8, 0};
    const char *allowed = *devices != '\0' ? devices : NULL;
    struct ifaddrs *interfaces;

    memset(list, 0, sizeof *list);
    if (allowed != NULL ? strcmp(allowed, "lo") != 0 : any_device) {
        if (getifaddrs(&interfaces) != 0)
            return false;
        osc__ip_collect(list, interfaces, AF_INET, allowed);
        if (list->count == 0)
            osc__ip_collect(list, interfaces, AF_INET6, allowed);
        freeifaddrs(interfaces);
    }
    if (list->count == 0)
        list->items[list->count++] = loopback;
    return true;
}

#endif
