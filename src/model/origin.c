#include "model/origin.h"

#include "base/memory.h"

void test_name_copy(const TestName *test, TestName *ret_copy)
{
    *ret_copy = *test;
    ret_copy->name = copy_optional(test->name);
    ret_copy->scope = copy_optional(test->scope);
}

void test_name_free(TestName *test)
{
    free(test->name);
    free(test->scope);
    *test = (TestName){0};
}

void frame_copy(const Frame *frame, Frame *ret_copy)
{
    *ret_copy = (Frame){copy_optional(frame->function), copy_optional(frame->module),
                        copy_optional(frame->file), .line = frame->line};
}

void frame_free(Frame *frame)
{
    free(frame->function);
    free(frame->module);
    free(frame->file);
    *frame = (Frame){0};
}

void stack_free(Stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        frame_free(&stack->frames[i]);
    free(stack->frames);
    *stack = (Stack){0};
}
