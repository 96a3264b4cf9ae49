/* NVTX, in Heddle's own words: ranges and marks go on the timeline of `heddle profile`. Domains, categories,
 * colours and payloads are accepted, and not shown. */
#ifndef HEDDLE_NVTOOLSEXT_H
#define HEDDLE_NVTOOLSEXT_H

#include <heddle/annotations.h>

/* Programs rely on these to come with this header, as for the `sleep` that they time. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>
#include <wchar.h>

#define NVTX_VERSION 3
#define NVTX_API
#define NVTX_INLINE_STATIC static __inline__
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_RESOURCE_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxResourceAttributes_t))
#define NVTX_RESOURCE_MAKE_TYPE(family, index) \
    ((uint32_t)(NVTX_RESOURCE_CLASS_##family) << 16 | (uint32_t)(index))
#define NVTX_RESOURCE_CLASS_GENERIC 1
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_SUCCESS 0
#define NVTX_FAIL 1

/* libnvToolsExt is these headers, compiled with this defined as nothing. */
#ifndef __HEDDLE_NVTX
#define __HEDDLE_NVTX NVTX_INLINE_STATIC
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;
typedef struct nvtxResourceHandle *nvtxResourceHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
    NVTX_MESSAGE_UNKNOWN,
    NVTX_MESSAGE_TYPE_ASCII,
    NVTX_MESSAGE_TYPE_UNICODE,
    NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
    NVTX_PAYLOAD_UNKNOWN,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
    NVTX_PAYLOAD_TYPE_INT64,
    NVTX_PAYLOAD_TYPE_DOUBLE,
    NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
    NVTX_PAYLOAD_TYPE_INT32,
    NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef enum nvtxResourceGenericType_t {
    NVTX_RESOURCE_TYPE_UNKNOWN,
    NVTX_RESOURCE_TYPE_GENERIC_POINTER = NVTX_RESOURCE_MAKE_TYPE(GENERIC, 1),
    NVTX_RESOURCE_TYPE_GENERIC_HANDLE,
    NVTX_RESOURCE_TYPE_GENERIC_THREAD_NATIVE,
    NVTX_RESOURCE_TYPE_GENERIC_THREAD_POSIX
} nvtxResourceGenericType_t;

typedef union nvtxMessageValue_t {
    const char *ascii;
    const wchar_t *unicode;
    nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union payload_t {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxEventAttributes_v2, nvtxEventAttributes_t;

typedef struct nvtxResourceAttributes_v0 {
    uint16_t version, size;
    int32_t identifierType;
    union identifier_t {
        const void *pValue;
        uint64_t ullValue;
    } identifier;
    int32_t messageType;
    nvtxMessageValue_t message;
} nvtxResourceAttributes_v0, nvtxResourceAttributes_t;

NVTX_INLINE_STATIC int64_t __nvtx_send(enum heddle_annotation what, uint64_t subject, const char *text,
                                       const wchar_t *wide_text)
{
#ifndef NVTX_DISABLE
    if (heddle_annotate)
        return heddle_annotate(what, subject, text, wide_text);
#endif
    (void)subject, (void)text, (void)wide_text;
    return what == HEDDLE_PUSH || what == HEDDLE_POP ? NVTX_NO_PUSH_POP_TRACKING : 0;
}

/* A registered string's handle is its text. */
NVTX_INLINE_STATIC int64_t __nvtx_send_event(enum heddle_annotation what, const nvtxEventAttributes_t *event)
{
    int type = event ? event->messageType : NVTX_MESSAGE_UNKNOWN;
    return __nvtx_send(what, 0,
                       type == NVTX_MESSAGE_TYPE_ASCII        ? event->message.ascii
                       : type == NVTX_MESSAGE_TYPE_REGISTERED ? (const char *)event->message.registered
                                                              : NULL,
                       type == NVTX_MESSAGE_TYPE_UNICODE ? event->message.unicode : NULL);
}

#define __NVTX_UNUSED __attribute__((__unused__))
#define __NVTX_DOMAIN __NVTX_UNUSED nvtxDomainHandle_t domain

/* Defines NAMEA and NAMEW. The parameters before the text go last, each with its comma. */
#define __NVTX_WITH_TEXT(result, name, finish, what, subject, ...) \
    __HEDDLE_NVTX result name##A(__VA_ARGS__ const char *text)     \
    {                                                              \
        finish __nvtx_send(what, (uint64_t)(subject), text, NULL); \
    }                                                              \
    __HEDDLE_NVTX result name##W(__VA_ARGS__ const wchar_t *text)  \
    {                                                              \
        finish __nvtx_send(what, (uint64_t)(subject), NULL, text); \
    }
#define __NVTX_IGNORED_NAME(name, ...)                                         \
    __HEDDLE_NVTX void name##A(__VA_ARGS__, __NVTX_UNUSED const char *text)    \
    {                                                                          \
    }                                                                          \
    __HEDDLE_NVTX void name##W(__VA_ARGS__, __NVTX_UNUSED const wchar_t *text) \
    {                                                                          \
    }
#define __NVTX_EVENT(result, name, finish, what)                                                 \
    __NVTX_WITH_TEXT(result, nvtx##name, finish, what, 0, )                                      \
    __HEDDLE_NVTX result nvtx##name##Ex(const nvtxEventAttributes_t *event)                      \
    {                                                                                            \
        finish __nvtx_send_event(what, event);                                                   \
    }                                                                                            \
    __HEDDLE_NVTX result nvtxDomain##name##Ex(__NVTX_DOMAIN, const nvtxEventAttributes_t *event) \
    {                                                                                            \
        finish __nvtx_send_event(what, event);                                                   \
    }

/* clang-format off */
__NVTX_EVENT(void, Mark, (void), HEDDLE_MARK)
__NVTX_EVENT(int, RangePush, return (int), HEDDLE_PUSH)
__NVTX_EVENT(nvtxRangeId_t, RangeStart, return (nvtxRangeId_t), HEDDLE_START)
__NVTX_WITH_TEXT(void, nvtxNameOsThread, (void), HEDDLE_NAME_THREAD, thread, uint32_t thread, )
__NVTX_WITH_TEXT(nvtxDomainHandle_t, nvtxDomainCreate, return (nvtxDomainHandle_t), HEDDLE_KEEP, 0, )
__NVTX_WITH_TEXT(nvtxStringHandle_t, nvtxDomainRegisterString, return (nvtxStringHandle_t), HEDDLE_KEEP, 0, __NVTX_DOMAIN, )
__NVTX_IGNORED_NAME(nvtxNameCategory, __NVTX_UNUSED uint32_t category)
__NVTX_IGNORED_NAME(nvtxDomainNameCategory, __NVTX_DOMAIN, __NVTX_UNUSED uint32_t category)

__HEDDLE_NVTX int nvtxRangePop(void) { return (int)__nvtx_send(HEDDLE_POP, 0, NULL, NULL); }
__HEDDLE_NVTX void nvtxRangeEnd(nvtxRangeId_t range) { __nvtx_send(HEDDLE_END, range, NULL, NULL); }
__HEDDLE_NVTX int nvtxDomainRangePop(__NVTX_DOMAIN) { return nvtxRangePop(); }
__HEDDLE_NVTX void nvtxDomainRangeEnd(__NVTX_DOMAIN, nvtxRangeId_t range) { nvtxRangeEnd(range); }
__HEDDLE_NVTX void nvtxDomainDestroy(__NVTX_DOMAIN) {}
__HEDDLE_NVTX void nvtxInitialize(__NVTX_UNUSED const void *reserved) {}
__HEDDLE_NVTX nvtxResourceHandle_t nvtxDomainResourceCreate(__NVTX_DOMAIN, __NVTX_UNUSED nvtxResourceAttributes_t *about) { return NULL; }
__HEDDLE_NVTX void nvtxDomainResourceDestroy(__NVTX_UNUSED nvtxResourceHandle_t resource) {}
/* clang-format on */

#ifdef UNICODE
#define __NVTX_SPELLED(name) name##W
#else
#define __NVTX_SPELLED(name) name##A
#endif
#define nvtxMark __NVTX_SPELLED(nvtxMark)
#define nvtxRangePush __NVTX_SPELLED(nvtxRangePush)
#define nvtxRangeStart __NVTX_SPELLED(nvtxRangeStart)
#define nvtxNameOsThread __NVTX_SPELLED(nvtxNameOsThread)
#define nvtxNameCategory __NVTX_SPELLED(nvtxNameCategory)
#define nvtxDomainCreate __NVTX_SPELLED(nvtxDomainCreate)
#define nvtxDomainRegisterString __NVTX_SPELLED(nvtxDomainRegisterString)
#define nvtxDomainNameCategory __NVTX_SPELLED(nvtxDomainNameCategory)

#ifdef __cplusplus
}
#endif

#endif
