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

void stack_copy(const Stack *stack, Stack *ret_copy)
{
    *ret_copy = (Stack){0};
    for (const Frame *frame = stack->frames; ret_copy->count < stack->count; frame++)
        APPEND(ret_copy->frames, ret_copy->count,
               (Frame){copy_optional(frame->function), copy_optional(frame->module),
                       copy_optional(frame->file), frame->line});
}

void stack_free(Stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        free(stack->frames[i].function);
        free(stack->frames[i].module);
        free(stack->frames[i].file);
    }
    free(stack->frames);
    *stack = (Stack){0};
}
