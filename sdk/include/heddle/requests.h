/* What a kernel can ask of the runtime, through the primitive `request`. Stored programs use these numbers,
 * so more may be added at the end, and none may change. Also read as C. */
#ifndef HEDDLE_REQUESTS_H
#define HEDDLE_REQUESTS_H

/* Each comment gives the operands, and after a colon the answer. */
enum __heddle_request_kind {
    __HEDDLE_TAKE_ERROR,     /* the status is the thread's last error, which is cleared */
    __HEDDLE_PEEK_ERROR,     /* the last error, which stays */
    __HEDDLE_FAIL,           /* a status */
    __HEDDLE_CREATE_STREAM,  /* flags: a stream */
    __HEDDLE_DESTROY_STREAM, /* a stream */
    __HEDDLE_CREATE_EVENT,   /* flags: an event */
    __HEDDLE_DESTROY_EVENT,  /* an event */
    __HEDDLE_RECORD_EVENT,   /* a stream and an event */
    __HEDDLE_FOLLOW_EVENT,   /* a stream and an event */
    __HEDDLE_DEVICE_NUMBER,  /* : the device */
    __HEDDLE_DEVICE_COUNT,   /* : their number */
    __HEDDLE_GET_ATTRIBUTE,  /* an attribute and a device: its value */
    __HEDDLE_GET_LIMIT,      /* a limit: its value */
    __HEDDLE_OCCUPANCY,      /* a kernel, its threads and its dynamic shared memory: blocks */
};

#endif
