"""Google's descriptor.proto: the messages in which protoc and gRPC's reflection give a schema."""

from __future__ import annotations

from enum import IntEnum

from .. import _core
from .._core import (
    BOOL,
    BYTES,
    DOUBLE,
    INT32,
    INT64,
    STRING,
    UINT64,
    Message,
    enumeration,
    field,
    message,
    repeated,
)


@enumeration("google.protobuf.Edition", closed=True)
class Edition(IntEnum):
    EDITION_UNKNOWN = 0
    EDITION_LEGACY = 900
    EDITION_PROTO2 = 998
    EDITION_PROTO3 = 999
    EDITION_2023 = 1000
    EDITION_2024 = 1001
    EDITION_2026 = 1002
    EDITION_UNSTABLE = 9999
    EDITION_1_TEST_ONLY = 1
    EDITION_2_TEST_ONLY = 2
    EDITION_99997_TEST_ONLY = 99997
    EDITION_99998_TEST_ONLY = 99998
    EDITION_99999_TEST_ONLY = 99999
    EDITION_MAX = 2147483647


@enumeration("google.protobuf.SymbolVisibility", closed=True)
class SymbolVisibility(IntEnum):
    VISIBILITY_UNSET = 0
    VISIBILITY_LOCAL = 1
    VISIBILITY_EXPORT = 2


@message("google.protobuf.FeatureSet", proto2=True)
class FeatureSet(Message):
    @enumeration("google.protobuf.FeatureSet.FieldPresence", closed=True)
    class FieldPresence(IntEnum):
        FIELD_PRESENCE_UNKNOWN = 0
        EXPLICIT = 1
        IMPLICIT = 2
        LEGACY_REQUIRED = 3

    @enumeration("google.protobuf.FeatureSet.EnumType", closed=True)
    class EnumType(IntEnum):
        ENUM_TYPE_UNKNOWN = 0
        OPEN = 1
        CLOSED = 2

    @enumeration("google.protobuf.FeatureSet.RepeatedFieldEncoding", closed=True)
    class RepeatedFieldEncoding(IntEnum):
        REPEATED_FIELD_ENCODING_UNKNOWN = 0
        PACKED = 1
        EXPANDED = 2

    @enumeration("google.protobuf.FeatureSet.Utf8Validation", closed=True)
    class Utf8Validation(IntEnum):
        UTF8_VALIDATION_UNKNOWN = 0
        VERIFY = 2
        NONE = 3

    @enumeration("google.protobuf.FeatureSet.MessageEncoding", closed=True)
    class MessageEncoding(IntEnum):
        MESSAGE_ENCODING_UNKNOWN = 0
        LENGTH_PREFIXED = 1
        DELIMITED = 2

    @enumeration("google.protobuf.FeatureSet.JsonFormat", closed=True)
    class JsonFormat(IntEnum):
        JSON_FORMAT_UNKNOWN = 0
        ALLOW = 1
        LEGACY_BEST_EFFORT = 2

    @enumeration("google.protobuf.FeatureSet.EnforceNamingStyle", closed=True)
    class EnforceNamingStyle(IntEnum):
        ENFORCE_NAMING_STYLE_UNKNOWN = 0
        STYLE2024 = 1
        STYLE_LEGACY = 2
        STYLE2026 = 3

    @message("google.protobuf.FeatureSet.VisibilityFeature", proto2=True)
    class VisibilityFeature(Message):
        @enumeration(
            "google.protobuf.FeatureSet.VisibilityFeature.DefaultSymbolVisibility",
            closed=True,
        )
        class DefaultSymbolVisibility(IntEnum):
            DEFAULT_SYMBOL_VISIBILITY_UNKNOWN = 0
            EXPORT_ALL = 1
            EXPORT_TOP_LEVEL = 2
            LOCAL_ALL = 3
            STRICT = 4

    field_presence: FieldPresence | None = field(1, FieldPresence)
    enum_type: EnumType | None = field(2, EnumType)
    repeated_field_encoding: RepeatedFieldEncoding | None = field(
        3,
        RepeatedFieldEncoding,
    )
    utf8_validation: Utf8Validation | None = field(4, Utf8Validation)
    message_encoding: MessageEncoding | None = field(5, MessageEncoding)
    json_format: JsonFormat | None = field(6, JsonFormat)
    enforce_naming_style: EnforceNamingStyle | None = field(7, EnforceNamingStyle)
    default_symbol_visibility: VisibilityFeature.DefaultSymbolVisibility | None = field(
        8,
        VisibilityFeature.DefaultSymbolVisibility,
    )


@message("google.protobuf.UninterpretedOption", proto2=True)
class UninterpretedOption(Message):
    @message("google.protobuf.UninterpretedOption.NamePart", proto2=True)
    class NamePart(Message):
        name_part: str | None = field(1, STRING, required=True)
        is_extension: bool | None = field(2, BOOL, required=True)

    name: list[NamePart] = repeated(2, NamePart)
    identifier_value: str | None = field(3, STRING)
    positive_int_value: int | None = field(4, UINT64)
    negative_int_value: int | None = field(5, INT64)
    double_value: float | None = field(6, DOUBLE)
    string_value: bytes | None = field(7, BYTES)
    aggregate_value: str | None = field(8, STRING)


@message("google.protobuf.FieldOptions", proto2=True)
class FieldOptions(Message):
    @enumeration("google.protobuf.FieldOptions.CType", closed=True)
    class CType(IntEnum):
        STRING = 0
        CORD = 1
        STRING_PIECE = 2

    @enumeration("google.protobuf.FieldOptions.JSType", closed=True)
    class JSType(IntEnum):
        JS_NORMAL = 0
        JS_STRING = 1
        JS_NUMBER = 2

    @enumeration("google.protobuf.FieldOptions.OptionRetention", closed=True)
    class OptionRetention(IntEnum):
        RETENTION_UNKNOWN = 0
        RETENTION_RUNTIME = 1
        RETENTION_SOURCE = 2

    @enumeration("google.protobuf.FieldOptions.OptionTargetType", closed=True)
    class OptionTargetType(IntEnum):
        TARGET_TYPE_UNKNOWN = 0
        TARGET_TYPE_FILE = 1
        TARGET_TYPE_EXTENSION_RANGE = 2
        TARGET_TYPE_MESSAGE = 3
        TARGET_TYPE_FIELD = 4
        TARGET_TYPE_ONEOF = 5
        TARGET_TYPE_ENUM = 6
        TARGET_TYPE_ENUM_ENTRY = 7
        TARGET_TYPE_SERVICE = 8
        TARGET_TYPE_METHOD = 9

    @message("google.protobuf.FieldOptions.EditionDefault", proto2=True)
    class EditionDefault(Message):
        edition: Edition | None = field(3, Edition)
        value: str | None = field(2, STRING)

    @message("google.protobuf.FieldOptions.FeatureSupport", proto2=True)
    class FeatureSupport(Message):
        edition_introduced: Edition | None = field(1, Edition)
        edition_deprecated: Edition | None = field(2, Edition)
        deprecation_warning: str | None = field(3, STRING)
        edition_removed: Edition | None = field(4, Edition)
        removal_error: str | None = field(5, STRING)

    ctype: CType | None = field(1, CType, default="STRING")
    packed: bool | None = field(2, BOOL)
    jstype: JSType | None = field(6, JSType, default="JS_NORMAL")
    lazy: bool | None = field(5, BOOL, default=False)
    unverified_lazy: bool | None = field(15, BOOL, default=False)
    deprecated: bool | None = field(3, BOOL, default=False)
    weak: bool | None = field(10, BOOL, default=False)
    debug_redact: bool | None = field(16, BOOL, default=False)
    retention: OptionRetention | None = field(17, OptionRetention)
    targets: list[OptionTargetType] = repeated(19, OptionTargetType)
    edition_defaults: list[EditionDefault] = repeated(20, EditionDefault)
    features: FeatureSet | None = field(21, FeatureSet)
    feature_support: FeatureSupport | None = field(22, FeatureSupport)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.FieldDescriptorProto", proto2=True)
class FieldDescriptorProto(Message):
    @enumeration("google.protobuf.FieldDescriptorProto.Type", closed=True)
    class Type(IntEnum):
        TYPE_DOUBLE = 1
        TYPE_FLOAT = 2
        TYPE_INT64 = 3
        TYPE_UINT64 = 4
        TYPE_INT32 = 5
        TYPE_FIXED64 = 6
        TYPE_FIXED32 = 7
        TYPE_BOOL = 8
        TYPE_STRING = 9
        TYPE_GROUP = 10
        TYPE_MESSAGE = 11
        TYPE_BYTES = 12
        TYPE_UINT32 = 13
        TYPE_ENUM = 14
        TYPE_SFIXED32 = 15
        TYPE_SFIXED64 = 16
        TYPE_SINT32 = 17
        TYPE_SINT64 = 18

    @enumeration("google.protobuf.FieldDescriptorProto.Label", closed=True)
    class Label(IntEnum):
        LABEL_OPTIONAL = 1
        LABEL_REPEATED = 3
        LABEL_REQUIRED = 2

    name: str | None = field(1, STRING)
    number: int | None = field(3, INT32)
    label: Label | None = field(4, Label)
    type: Type | None = field(5, Type)
    type_name: str | None = field(6, STRING)
    extendee: str | None = field(2, STRING)
    default_value: str | None = field(7, STRING)
    oneof_index: int | None = field(9, INT32)
    json_name: str | None = field(10, STRING)
    options: FieldOptions | None = field(8, FieldOptions)
    proto3_optional: bool | None = field(17, BOOL)


@message("google.protobuf.EnumValueOptions", proto2=True)
class EnumValueOptions(Message):
    deprecated: bool | None = field(1, BOOL, default=False)
    features: FeatureSet | None = field(2, FeatureSet)
    debug_redact: bool | None = field(3, BOOL, default=False)
    feature_support: FieldOptions.FeatureSupport | None = field(
        4,
        FieldOptions.FeatureSupport,
    )
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.EnumValueDescriptorProto", proto2=True)
class EnumValueDescriptorProto(Message):
    name: str | None = field(1, STRING)
    number: int | None = field(2, INT32)
    options: EnumValueOptions | None = field(3, EnumValueOptions)


@message("google.protobuf.EnumOptions", proto2=True)
class EnumOptions(Message):
    allow_alias: bool | None = field(2, BOOL)
    deprecated: bool | None = field(3, BOOL, default=False)
    deprecated_legacy_json_field_conflicts: bool | None = field(6, BOOL)
    features: FeatureSet | None = field(7, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.EnumDescriptorProto", proto2=True)
class EnumDescriptorProto(Message):
    @message("google.protobuf.EnumDescriptorProto.EnumReservedRange", proto2=True)
    class EnumReservedRange(Message):
        start: int | None = field(1, INT32)
        end: int | None = field(2, INT32)

    name: str | None = field(1, STRING)
    value: list[EnumValueDescriptorProto] = repeated(2, EnumValueDescriptorProto)
    options: EnumOptions | None = field(3, EnumOptions)
    reserved_range: list[EnumReservedRange] = repeated(4, EnumReservedRange)
    reserved_name: list[str] = repeated(5, STRING)
    visibility: SymbolVisibility | None = field(6, SymbolVisibility)


@message("google.protobuf.OneofOptions", proto2=True)
class OneofOptions(Message):
    features: FeatureSet | None = field(1, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.OneofDescriptorProto", proto2=True)
class OneofDescriptorProto(Message):
    name: str | None = field(1, STRING)
    options: OneofOptions | None = field(2, OneofOptions)


@message("google.protobuf.MessageOptions", proto2=True)
class MessageOptions(Message):
    message_set_wire_format: bool | None = field(1, BOOL, default=False)
    no_standard_descriptor_accessor: bool | None = field(2, BOOL, default=False)
    deprecated: bool | None = field(3, BOOL, default=False)
    map_entry: bool | None = field(7, BOOL)
    deprecated_legacy_json_field_conflicts: bool | None = field(11, BOOL)
    features: FeatureSet | None = field(12, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.ExtensionRangeOptions", proto2=True)
class ExtensionRangeOptions(Message):
    @enumeration("google.protobuf.ExtensionRangeOptions.VerificationState", closed=True)
    class VerificationState(IntEnum):
        DECLARATION = 0
        UNVERIFIED = 1

    @message("google.protobuf.ExtensionRangeOptions.Declaration", proto2=True)
    class Declaration(Message):
        number: int | None = field(1, INT32)
        full_name: str | None = field(2, STRING)
        type: str | None = field(3, STRING)
        reserved: bool | None = field(5, BOOL)
        repeated: bool | None = field(6, BOOL)

    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)
    declaration: list[Declaration] = repeated(2, Declaration)
    features: FeatureSet | None = field(50, FeatureSet)
    verification: VerificationState | None = field(
        3,
        VerificationState,
        default="UNVERIFIED",
    )


@message("google.protobuf.DescriptorProto", proto2=True)
class DescriptorProto(Message):
    @message("google.protobuf.DescriptorProto.ExtensionRange", proto2=True)
    class ExtensionRange(Message):
        start: int | None = field(1, INT32)
        end: int | None = field(2, INT32)
        options: ExtensionRangeOptions | None = field(3, ExtensionRangeOptions)

    @message("google.protobuf.DescriptorProto.ReservedRange", proto2=True)
    class ReservedRange(Message):
        start: int | None = field(1, INT32)
        end: int | None = field(2, INT32)

    name: str | None = _core.field(1, STRING)
    field: list[FieldDescriptorProto] = repeated(2, FieldDescriptorProto)
    extension: list[FieldDescriptorProto] = repeated(6, FieldDescriptorProto)
    nested_type: list[DescriptorProto] = repeated(3, lambda: DescriptorProto)
    enum_type: list[EnumDescriptorProto] = repeated(4, EnumDescriptorProto)
    extension_range: list[ExtensionRange] = repeated(5, ExtensionRange)
    oneof_decl: list[OneofDescriptorProto] = repeated(8, OneofDescriptorProto)
    options: MessageOptions | None = _core.field(7, MessageOptions)
    reserved_range: list[ReservedRange] = repeated(9, ReservedRange)
    reserved_name: list[str] = repeated(10, STRING)
    visibility: SymbolVisibility | None = _core.field(11, SymbolVisibility)


@message("google.protobuf.MethodOptions", proto2=True)
class MethodOptions(Message):
    @enumeration("google.protobuf.MethodOptions.IdempotencyLevel", closed=True)
    class IdempotencyLevel(IntEnum):
        IDEMPOTENCY_UNKNOWN = 0
        NO_SIDE_EFFECTS = 1
        IDEMPOTENT = 2

    deprecated: bool | None = field(33, BOOL, default=False)
    idempotency_level: IdempotencyLevel | None = field(
        34,
        IdempotencyLevel,
        default="IDEMPOTENCY_UNKNOWN",
    )
    features: FeatureSet | None = field(35, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.MethodDescriptorProto", proto2=True)
class MethodDescriptorProto(Message):
    name: str | None = field(1, STRING)
    input_type: str | None = field(2, STRING)
    output_type: str | None = field(3, STRING)
    options: MethodOptions | None = field(4, MethodOptions)
    client_streaming: bool | None = field(5, BOOL, default=False)
    server_streaming: bool | None = field(6, BOOL, default=False)


@message("google.protobuf.ServiceOptions", proto2=True)
class ServiceOptions(Message):
    features: FeatureSet | None = field(34, FeatureSet)
    deprecated: bool | None = field(33, BOOL, default=False)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.ServiceDescriptorProto", proto2=True, reserved=("stream",))
class ServiceDescriptorProto(Message):
    name: str | None = field(1, STRING)
    method: list[MethodDescriptorProto] = repeated(2, MethodDescriptorProto)
    options: ServiceOptions | None = field(3, ServiceOptions)


@message("google.protobuf.FileOptions", proto2=True, reserved=("php_generic_services",))
class FileOptions(Message):
    @enumeration("google.protobuf.FileOptions.OptimizeMode", closed=True)
    class OptimizeMode(IntEnum):
        SPEED = 1
        CODE_SIZE = 2
        LITE_RUNTIME = 3

    java_package: str | None = field(1, STRING)
    java_outer_classname: str | None = field(8, STRING)
    java_multiple_files: bool | None = field(10, BOOL, default=False)
    java_generate_equals_and_hash: bool | None = field(20, BOOL)
    java_string_check_utf8: bool | None = field(27, BOOL, default=False)
    optimize_for: OptimizeMode | None = field(9, OptimizeMode, default="SPEED")
    go_package: str | None = field(11, STRING)
    cc_generic_services: bool | None = field(16, BOOL, default=False)
    java_generic_services: bool | None = field(17, BOOL, default=False)
    py_generic_services: bool | None = field(18, BOOL, default=False)
    deprecated: bool | None = field(23, BOOL, default=False)
    cc_enable_arenas: bool | None = field(31, BOOL, default=True)
    objc_class_prefix: str | None = field(36, STRING)
    csharp_namespace: str | None = field(37, STRING)
    swift_prefix: str | None = field(39, STRING)
    php_class_prefix: str | None = field(40, STRING)
    php_namespace: str | None = field(41, STRING)
    php_metadata_namespace: str | None = field(44, STRING)
    ruby_package: str | None = field(45, STRING)
    features: FeatureSet | None = field(50, FeatureSet)
    uninterpreted_option: list[UninterpretedOption] = repeated(999, UninterpretedOption)


@message("google.protobuf.SourceCodeInfo", proto2=True)
class SourceCodeInfo(Message):
    @message("google.protobuf.SourceCodeInfo.Location", proto2=True)
    class Location(Message):
        path: list[int] = repeated(1, INT32, packed=True)
        span: list[int] = repeated(2, INT32, packed=True)
        leading_comments: str | None = field(3, STRING)
        trailing_comments: str | None = field(4, STRING)
        leading_detached_comments: list[str] = repeated(6, STRING)

    location: list[Location] = repeated(1, Location)


@message("google.protobuf.FileDescriptorProto", proto2=True)
class FileDescriptorProto(Message):
    name: str | None = field(1, STRING)
    package: str | None = field(2, STRING)
    dependency: list[str] = repeated(3, STRING)
    public_dependency: list[int] = repeated(10, INT32)
    weak_dependency: list[int] = repeated(11, INT32)
    option_dependency: list[str] = repeated(15, STRING)
    message_type: list[DescriptorProto] = repeated(4, DescriptorProto)
    enum_type: list[EnumDescriptorProto] = repeated(5, EnumDescriptorProto)
    service: list[ServiceDescriptorProto] = repeated(6, ServiceDescriptorProto)
    extension: list[FieldDescriptorProto] = repeated(7, FieldDescriptorProto)
    options: FileOptions | None = field(8, FileOptions)
    source_code_info: SourceCodeInfo | None = field(9, SourceCodeInfo)
    syntax: str | None = field(12, STRING)
    edition: Edition | None = field(14, Edition)


@message("google.protobuf.FileDescriptorSet", proto2=True)
class FileDescriptorSet(Message):
    file: list[FileDescriptorProto] = repeated(1, FileDescriptorProto)


@message("google.protobuf.FeatureSetDefaults", proto2=True)
class FeatureSetDefaults(Message):
    @message(
        "google.protobuf.FeatureSetDefaults.FeatureSetEditionDefault",
        proto2=True,
        reserved=("features",),
    )
    class FeatureSetEditionDefault(Message):
        edition: Edition | None = field(3, Edition)
        overridable_features: FeatureSet | None = field(4, FeatureSet)
        fixed_features: FeatureSet | None = field(5, FeatureSet)

    defaults: list[FeatureSetEditionDefault] = repeated(1, FeatureSetEditionDefault)
    minimum_edition: Edition | None = field(4, Edition)
    maximum_edition: Edition | None = field(5, Edition)


@message("google.protobuf.GeneratedCodeInfo", proto2=True)
class GeneratedCodeInfo(Message):
    @message("google.protobuf.GeneratedCodeInfo.Annotation", proto2=True)
    class Annotation(Message):
        @enumeration(
            "google.protobuf.GeneratedCodeInfo.Annotation.Semantic",
            closed=True,
        )
        class Semantic(IntEnum):
            NONE = 0
            SET = 1
            ALIAS = 2

        path: list[int] = repeated(1, INT32, packed=True)
        source_file: str | None = field(2, STRING)
        begin: int | None = field(3, INT32)
        end: int | None = field(4, INT32)
        semantic: Semantic | None = field(5, Semantic)

    annotation: list[Annotation] = repeated(1, Annotation)
