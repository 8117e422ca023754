/* SVDF and UNIDIRECTIONAL_SEQUENCE_LSTM. */
#pragma once

#include "common.h"

static int32_t filters_of(const litecheck_params* p) { return p->output_channels * p->svdf.rank; }

static size_t svdf_sums_bytes(const litecheck_params* p) {
  return (size_t)arm_svdf_s8_get_buffer_size(DIMS(p->second));
}

static size_t svdf_scratch(const litecheck_params* p) {
  return svdf_sums_bytes(p) +
         (size_t)(p->rows * (filters_of(p) + p->output_channels)) * sizeof(int32_t);
}

/* Here the input's offset is its zero point, not negated. */
static const char* svdf(const litecheck_params* p, const litecheck_buffers* b) {
  const int is_wide = p->svdf.state.type == LITECHECK_INT16;
  const cmsis_nn_svdf_params params = {
      p->svdf.rank,
      p->input.zero_point,
      p->output.zero_point,
      {is_wide ? INT16_MIN : INT8_MIN, is_wide ? INT16_MAX : INT8_MAX},
      ACTIVATION(p)};
  int32_t* by_filter = (int32_t*)b->scratch + svdf_sums_bytes(p) / sizeof(int32_t);
  const cmsis_nn_context filters = {by_filter, p->rows * filters_of(p) * 4};
  const cmsis_nn_context units = {by_filter + p->rows * filters_of(p), p->output.count * 4};
  const cmsis_nn_dims time_dims = {filters_of(p), p->svdf.memory, 1, 1};
  if (is_wide) {
    return reason(
        arm_svdf_state_s16_s8(&filters, &units, &params, PER_TENSOR(p->svdf.feature_multiplier),
                              PER_TENSOR(p->multiplier), DIMS(p->input), b->input,
                              DIMS(p->svdf.state), b->state, DIMS(p->second), b->second, &time_dims,
                              b->time_weights, BIAS_DIMS(p), b->bias, DIMS(p->output), b->output));
  }
  if (svdf_sums_bytes(p) > 0)
    arm_vector_sum_s8(b->scratch, p->depth, filters_of(p), b->second, -p->input.zero_point, 0,
                      NULL);
  return reason(arm_svdf_s8(CONTEXT(b->scratch, svdf_sums_bytes(p)), &filters, &units, &params,
                            PER_TENSOR(p->svdf.feature_multiplier), PER_TENSOR(p->multiplier),
                            DIMS(p->input), b->input, DIMS(p->svdf.state), b->state,
                            DIMS(p->second), b->second, &time_dims, b->time_weights, BIAS_DIMS(p),
                            b->bias, DIMS(p->output), b->output));
}

/* Scratch has two lists of sums for each gate, with room for 64 bits, and then two of int16. */
static size_t lstm_scratch(const litecheck_params* p) {
  return (size_t)p->output_channels * (8 * sizeof(int64_t) + 2 * (size_t)p->rows * sizeof(int16_t));
}

/* What the data's zero point and the bias add to each cell's sum. */
static const void* constant_terms(const litecheck_params* p, const void* weights, int32_t depth,
                                  int32_t zero_point, const void* bias, void* sums) {
  if (p->input.type == LITECHECK_INT16) {
    arm_vector_sum_s8_s64(sums, depth, p->output_channels, weights, -zero_point, bias);
  } else {
    arm_vector_sum_s8(sums, depth, p->output_channels, weights, -zero_point, 0, bias);
  }
  return sums;
}

static cmsis_nn_lstm_gate gate_of(const litecheck_params* p, const litecheck_buffers* b,
                                  enum litecheck_gate gate) {
  const litecheck_gate_params* params = &p->lstm.gates[gate];
  const litecheck_gate_buffers* own = &b->gates[gate];
  const int32_t cells = p->output_channels;
  int64_t* sums = (int64_t*)b->scratch + 2 * (int32_t)gate * cells;
  return (cmsis_nn_lstm_gate){
      params->input_multiplier.mantissa,
      params->input_multiplier.shift,
      own->input_weights,
      constant_terms(p, own->input_weights, p->depth, p->input.zero_point, own->bias, sums),
      params->recurrent_multiplier.mantissa,
      params->recurrent_multiplier.shift,
      own->recurrent_weights,
      constant_terms(p, own->recurrent_weights, cells, p->output.zero_point, NULL, sums + cells),
      own->bias,
      gate == LITECHECK_CELL_GATE ? ARM_TANH : ARM_SIGMOID};
}

static const char* lstm_from(const litecheck_params* p, const litecheck_buffers* b,
                             void* hidden_state) {
  const litecheck_lstm* lstm = &p->lstm;
  int32_t cell_scale_power = -15;
  while ((float)(1 << (cell_scale_power + 15)) < lstm->cell_scale * 32768) ++cell_scale_power;
  const cmsis_nn_lstm_params params = {lstm->is_time_major,
                                       p->rows,
                                       lstm->time_steps,
                                       p->depth,
                                       p->output_channels,
                                       -p->input.zero_point,
                                       lstm->forget_multiplier.mantissa,
                                       lstm->forget_multiplier.shift,
                                       lstm->input_multiplier.mantissa,
                                       lstm->input_multiplier.shift,
                                       lstm->cell_clamp.max,
                                       cell_scale_power,
                                       lstm->output_multiplier.mantissa,
                                       lstm->output_multiplier.shift,
                                       p->output.zero_point,
                                       gate_of(p, b, LITECHECK_FORGET_GATE),
                                       gate_of(p, b, LITECHECK_INPUT_GATE),
                                       gate_of(p, b, LITECHECK_CELL_GATE),
                                       gate_of(p, b, LITECHECK_OUTPUT_GATE)};
  int16_t* gates = (void*)((int64_t*)b->scratch + 8 * p->output_channels);
  cmsis_nn_lstm_context context = {gates, gates + p->rows * p->output_channels, b->cell_state,
                                   hidden_state};
  if (p->input.type == LITECHECK_INT16)
    return reason(arm_lstm_unidirectional_s16(b->input, b->output, &params, &context));
  return reason(arm_lstm_unidirectional_s8(b->input, b->output, &params, &context));
}

static const char* lstm(const litecheck_params* p, const litecheck_buffers* b) {
  return lstm_from(p, b, b->state);
}

/* As TFLite Micro calls it: each invocation starts from 0. */
static const char* stateless_lstm(const litecheck_params* p, const litecheck_buffers* b) {
  return lstm_from(p, b, NULL);
}
