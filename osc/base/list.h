/* osc/base/list.h: a circular list whose links live inside its items. */
#ifndef OSC_BASE_LIST_H
#define OSC_BASE_LIST_H

#include "osc/base/compiler.h"

/* Serves as a list's head and as an item's link. Alone, it points to itself. */
typedef struct osc__list {
    struct osc__list *next, *previous;
} osc__list;

#define OSC__ITEM(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

/* The body may remove `link`, but no other item. */
#define OSC__FOR_EACH(link, head)                                                                  \
    for (osc__list *link = (head)->next, *link##_after = link->next; link != (head);               \
         link = link##_after, link##_after = link->next)

static inline void osc__list_init(osc__list *list)
{
    list->next = list->previous = list;
}

/* True of an empty list's head, and of a link that is in no list. */
static inline bool osc__list_alone(const osc__list *list)
{
    return list->next == list;
}

static inline void osc__list_append(osc__list *head, osc__list *link)
{
    link->next = head;
    link->previous = head->previous;
    head->previous->next = link;
    head->previous = link;
}

/* Appends `link` unless it is listed already. */
static inline void osc__list_join(osc__list *head, osc__list *link)
{
    if (osc__list_alone(link))
        osc__list_append(head, link);
}

/* Harmless on a link that is in no list. */
static inline void osc__list_remove(osc__list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    osc__list_init(link);
}

/* Removes the first link and returns it, or NULL. */
static inline osc__list *osc__list_pop(osc__list *head)
{
    osc__list *first = head->next;

    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    osc__list_init(first);
    return first;
}

#endif
