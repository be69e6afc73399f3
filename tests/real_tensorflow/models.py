"""Models as people save them. Each function gives its path, and the model."""

import keras
import numpy as np
import tensorflow as tf
import tf_keras


def trained(k, optimizer=None):
    """It has statistics, a frozen layer, random seeds, a metric and an optimizer."""
    normalization = k.layers.Normalization()
    normalization.adapt(np.random.rand(8, 4))
    layers = [normalization, k.layers.Dense(8, name="hidden"), k.layers.BatchNormalization()]
    layers += [k.layers.Dropout(0.1), k.layers.Dense(3, trainable=False), k.layers.Dense(2)]
    model = k.Sequential([k.Input((4,)), *layers])
    model.compile(optimizer or "adam", "mse", metrics=["mae"])
    model.fit(np.random.rand(8, 4), np.ones((8, 2)), verbose=0)
    return model


def keras2_saved(path):
    (model := trained(tf_keras)).save(path)
    return path, model


def keras2_legacy_optimizer(path):
    (model := trained(tf_keras, tf_keras.optimizers.legacy.Adam())).save(path)
    return path, model


def keras2_exported(path):
    (model := trained(tf_keras)).export(path)
    return path, model


def keras2_weights(path):
    (model := trained(tf_keras)).save_weights(path + "/w")
    return path, model


def keras3_exported(path):
    (model := trained(keras)).export(path, verbose=False)
    return path, model


def keras3_saved(path):
    tf.saved_model.save(model := trained(keras), path)
    return path, model


def keras3_checkpoint(path):
    model = trained(keras)
    tf.train.Checkpoint(net=model, opt=model.optimizer).save(path + "/c")
    return path, model


def keras2_checkpoint(path):
    model = trained(tf_keras)
    tf.train.Checkpoint(net=model, opt=model.optimizer).save(path + "/c")
    return path, model
