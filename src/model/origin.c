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
