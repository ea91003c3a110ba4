// Reads {root, files, methods} on standard input, and prints each exported function of those files
// with the lines that refer to it, according to the TypeScript compiler.
import fs from 'node:fs'
import path from 'node:path'
import ts from 'typescript'

/** @typedef {{sourcePath: string, line: number}} Place */
/** @typedef {Place & {name: string, references: Place[]}} Entry */

/** @type {{root: string, files: string[], methods: boolean}} */
const { root, files, methods } = JSON.parse(fs.readFileSync(0, 'utf8'))

/** @type {ts.CompilerOptions} */
const common = {
  allowJs: true,
  esModuleInterop: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  target: ts.ScriptTarget.ESNext,
  types: [],
}

/** @type {Map<string, ts.CompilerOptions>} */
const optionsByConfig = new Map()

/** @param {string} file */
function optionsOf(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists)
  if (!config?.startsWith(root)) return common
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} }
  const options = optionsByConfig.get(config) ?? { ...ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options, ...common }
  optionsByConfig.set(config, options)
  return options
}

// One program holds every file, and each file's imports are resolved under its own configuration.
const names = files.map((file) => path.join(root, file))
const program = ts.createProgram(names, common, {
  ...ts.createCompilerHost(common),
  resolveModuleNameLiterals: (literals, file) => literals.map((literal) => ts.resolveModuleName(literal.text, file, optionsOf(file), ts.sys)),
})
const checker = program.getTypeChecker()
const sources = names.flatMap((name) => program.getSourceFile(name) ?? [])

/**
 * @param {ts.Node} node
 * @returns {Place}
 */
function placeOf(node) {
  const source = node.getSourceFile()
  return { sourcePath: path.relative(root, source.fileName), line: source.getLineAndCharacterOfPosition(node.getStart()).line + 1 }
}

/**
 * Follows imports, and destructuring such as `const { f } = await import('./m')`.
 * @param {ts.Symbol | undefined} symbol
 * @returns {ts.Symbol | undefined}
 */
function original(symbol, steps = 10) {
  if (!symbol || steps === 0) return undefined
  if (symbol.flags & ts.SymbolFlags.Alias) return original(checker.getAliasedSymbol(symbol), steps - 1)
  const element = symbol.valueDeclaration
  if (element && ts.isBindingElement(element) && ts.isObjectBindingPattern(element.parent) && !element.dotDotDotToken) {
    return original(checker.getTypeAtLocation(element.parent).getProperty((element.propertyName ?? element.name).getText()), steps - 1)
  }
  return symbol
}

/** @param {ts.Declaration} declaration */
function isFunction(declaration) {
  const value = ts.isVariableDeclaration(declaration) ? declaration.initializer : declaration
  return value !== undefined && ts.isFunctionLike(value)
}

/** @type {Map<ts.Declaration, Entry>} */
const entries = new Map()

/** @param {ts.Symbol} symbol */
function enter(symbol) {
  const declaration = symbol.valueDeclaration
  const name = declaration && ts.getNameOfDeclaration(declaration)
  if (name && ts.isIdentifier(name) && isFunction(declaration) && sourceSet.has(declaration.getSourceFile())) {
    entries.set(declaration, { ...placeOf(name), name: name.text, references: [] })
  }
}

const sourceSet = new Set(sources)
for (const source of sources) {
  const module = checker.getSymbolAtLocation(source)
  for (const exported of module ? checker.getExportsOfModule(module) : []) {
    const symbol = original(exported)
    if (symbol && !methods) enter(symbol)
    else if (symbol && symbol.flags & ts.SymbolFlags.Class) symbol.members?.forEach(enter)
  }
}

/**
 * Names that the compiler cannot follow, mostly because the workspace is not installed or built.
 * @type {(Place & {name: string})[]}
 */
const unresolved = []

/** @param {ts.Node} node */
function visit(node) {
  if (ts.isJsxClosingElement(node)) return
  if (ts.isIdentifier(node)) {
    const symbol = ts.isShorthandPropertyAssignment(node.parent) ? checker.getShorthandAssignmentValueSymbol(node.parent) : checker.getSymbolAtLocation(node)
    const meant = original(symbol)
    if (!meant || checker.isUnknownSymbol(meant)) unresolved.push({ ...placeOf(node), name: node.text })
    const isItsName = meant?.declarations?.some((declaration) => ts.getNameOfDeclaration(declaration) === node)
    if (meant?.valueDeclaration && !isItsName) entries.get(meant.valueDeclaration)?.references.push(placeOf(node))
  }
  ts.forEachChild(node, visit)
}
sources.forEach(visit)

process.stdout.write(JSON.stringify({ files, unresolved, functions: [...entries.values()] }))
