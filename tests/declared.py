"""Every TensorFlow message that tfwire declares."""

from tests.support import closure
from tfwire import tf
from tfwire.tf.methods import PATHS, method_types

ROOTS = (tf.GraphDef, tf.SavedModel, tf.ConfigProto, tf.ServerDef)
_FILES = (
    tf.Example,
    tf.SequenceExample,
    tf.Event,
    tf.FingerprintDef,
    tf.SavedMetadata,
    tf.CheckpointState,
    tf.PredictionLog,
    tf.SignatureDefMap,
    tf.RecvBufRespExtra,
    tf.FileSystemStoragePathSourceConfig,
)
ALL = closure(*ROOTS, *_FILES, *(cls for path in PATHS for cls in method_types(path)))
